// Simulated agents against the real server code, over the real wire. Slurm is simulated too.
// Usage, with munged running and $HANGSIGHT_CONF set: swarm_benchmark AGENTS
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <future>

#include "codec/codec.h"
#include "config/config.h"
#include "core/host_list.h"
#include "core/text.h"
#include "core/watch/live.h"
#include "generated_world.h"
#include "node/proc.h"
#include "os/clocks.h"
#include "os/files.h"
#include "os/log.h"
#include "server/server.h"
#include "wire/network.h"

namespace hangsight {
namespace {

constexpr std::uint32_t jobs_per_node = 5;
constexpr std::uint32_t stalling_jobs = 500;
constexpr Rank ranks_per_job = 16;
constexpr Duration beat = 10s;

// Every job runs, and every order succeeds.
struct ObligingSlurm final : Controller {
  Result<ClusterFacts> cluster() override { return ClusterFacts{.slurmd_timeout = 300s}; }
  Result<std::optional<Job>> job(const std::string& label) override {
    return Job{.key = {number_in<std::uint32_t>(label).value_or(0)}, .label = label};
  }
  Result<std::map<std::string, NodeHealth>> health(const std::vector<std::string>&) override { return {}; }
  Result<> notify(const Job&, const std::string&) override { return {}; }
  Result<> comment(const Job&, const std::string&) override { return {}; }
  Result<> mail(const Job&, const std::string&, const std::string&) override { return {}; }
  Result<> signal(const Job&, int) override { return {}; }
  Result<> cancel(const Job&) override { return {}; }
  Result<> cancel_step(const std::string&) override { return {}; }
  Result<> requeue(const Job&, const std::vector<std::string>&) override { return {}; }
};

int serve(Settings settings) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  start_log(Severity::error);
  settings.mode = Mode::report;
  Loop loop;
  ObligingSlurm slurm;
  const auto server = Server::start(loop, slurm, settings, {}).value();
  const auto listening =
      listen(loop, server_address(settings), [](std::uint32_t) { return true; }, server->handlers()).value();
  loop.run();
  return 0;
}

class Swarm {
 public:
  Swarm(const Settings& settings, std::uint32_t agents) : address_(server_address(settings)), nodes_(agents) {
    ticker_ = loop_.every(beat / 100, [this] {
      for (std::size_t node = turn_++ % 100; node < nodes_.size(); node += 100) send_heartbeat(node);
    });
  }

  // A few at a time: real agents have a processor and a munged each, and these would miss their deadlines.
  void connect() {
    constexpr std::size_t at_once = 100;
    for (Node& node : nodes_) node = {};
    for (dialled_ = 0; dialled_ < at_once;) dial_next();
  }

  void stall() { stalled_ = true; }
  Duration slowest_answer() { return std::exchange(slowest_, {}); }

  // Asks for the status each second until `done` holds, and returns how long that took.
  Duration until(const std::function<bool(const ServerStatus&)>& done) {
    const Instant start = monotonic_now();
    for (bool holds = false; !holds;) {
      // On a thread of its own, or the agents' handshakes would stand still meanwhile.
      auto answer = std::async(std::launch::async, [this] {
        const Instant asked = monotonic_now();
        auto message = exchange(address_, {topic::status, ""}, 1min);
        slowest_ = std::max(slowest_, monotonic_now() - asked);
        return message;
      });
      do {
        const Subscription pause = loop_.after(1s, [this] { loop_.stop(); });
        loop_.run();
      } while (answer.wait_for(0s) != std::future_status::ready);
      const auto reply = answer.get();
      holds = reply && done(decode<ServerStatus>(reply->body).value());
    }
    return monotonic_now() - start;
  }

 private:
  struct Node {
    Subscription dialling;
    LinkPtr link;
  };

  static std::string name(std::size_t node) { return fmt::format("n{}", node); }

  void dial_next() {
    if (dialled_ == nodes_.size()) return;
    const std::size_t node = dialled_++;
    const auto opened = [=, this](const LinkPtr& link) {
      nodes_[node].link = link;
      send_heartbeat(node);
      dial_next();
    };
    nodes_[node].dialling =
        dial(loop_, address_,
             {.opened = opened,
              .received = [=](const LinkPtr& link, const Message& message) { testify(node, link, message); },
              .closed = [](const LinkPtr&, const std::string&) {}});
  }

  static void testify(std::size_t node, const LinkPtr& link, const Message& message) {
    if (message.topic != topic::summons) return;
    const Snapshot part = generated_part(Shape::pair, name(node), 0, ranks_per_job, ranks_per_job);
    link->send({topic::testimony, encode(Testimony{decode<Summons>(message.body)->serial, part})});
  }

  void send_heartbeat(std::size_t node) {
    if (!nodes_[node].link) return;
    Heartbeat heartbeat{.node = name(node), .interval = beat};
    RankSet ranks;
    ranks.add(RankSet::Range{0, ranks_per_job - 1});
    for (std::uint32_t slot = 0; slot < jobs_per_node; ++slot) {
      const auto number = static_cast<std::uint32_t>(1 + slot * nodes_.size() + node);
      const std::string step = fmt::format("{}.0", number);
      WorldPulse world{.id = step,
                       .label = std::to_string(number),
                       .step = step,
                       .parallel = true,
                       .program = {"/bin/solver", "", "Open MPI 4.1.4", "srun"},
                       .size = ranks_per_job,
                       .ranks = ranks,
                       .live = ranks,
                       .quiet = Duration{}};
      if (stalled_ && number <= stalling_jobs) world.quiet = 1h, world.lulls = {{ranks, 1h, true}};
      heartbeat.jobs.push_back({.key = {number}, .steps = {step}, .worlds = {std::move(world)}});
    }
    nodes_[node].link->send({topic::heartbeat, encode(heartbeat)});
  }

  Loop loop_;
  ServerAddress address_;
  std::vector<Node> nodes_;
  Subscription ticker_;
  std::size_t dialled_ = 0;
  std::size_t turn_ = 0;
  bool stalled_ = false;
  Duration slowest_{};
};

std::string peak_memory(Pid pid) {
  const std::string status = read_file(fmt::format("/proc/{}/status", pid)).value();
  const std::string_view line = std::string_view(status).substr(status.find("VmHWM:") + 6);
  return std::string(trimmed(line.substr(0, line.find('\n'))));
}

void measure(const Settings& settings, std::uint32_t agents, Pid server) {
  Swarm swarm(settings, agents);
  const auto all_heard = [&](const ServerStatus& status) {
    return expand_hosts(status.agents)->size() == agents &&
           status.jobs == std::uint64_t{agents} * jobs_per_node;
  };
  swarm.connect();
  fmt::print("{} agents with {} jobs connect in {} s\n", agents, agents * jobs_per_node,
             swarm.until(all_heard) / 1s);

  const Duration before = read_stat(server)->cpu;
  const Duration steady =
      swarm.until([end = monotonic_now() + 2 * beat](const ServerStatus&) { return monotonic_now() > end; });
  fmt::print("the server then uses {}% of a core and {}\n", 100 * (read_stat(server)->cpu - before) / steady,
             peak_memory(server));

  swarm.connect();
  fmt::print("all connect again, with no job lost, in {} s\n", swarm.until(all_heard) / 1s);

  swarm.slowest_answer();
  swarm.stall();
  const Duration recording =
      swarm.until([](const ServerStatus& status) { return status.open_incidents == stalling_jobs; });
  fmt::print(
      "{} jobs that stall at once are recorded in {} s, while status takes at most {} ms; the server peaks "
      "at {}\n",
      stalling_jobs, recording / 1s, swarm.slowest_answer().count(), peak_memory(server));
}

}  // namespace
}  // namespace hangsight

int main(int argc, char** argv) {
  using namespace hangsight;
  const auto agents = argc == 2 ? number_in<std::uint32_t>(argv[1]).value_or(0) : 0;
  const auto settings =
      agents >= stalling_jobs ? load_settings("") : failure("usage: swarm_benchmark AGENTS, at least 500");
  if (!settings) return fmt::print(stderr, "{}\n", settings.error()), 2;
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);
  const Pid server = fork();
  if (server == 0) return serve(*settings);
  measure(*settings, agents, server);
}
