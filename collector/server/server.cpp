#include "server/server.h"

#include <unistd.h>

#include <algorithm>

#include "codec/codec.h"
#include "core/watch/detector.h"
#include "os/clocks.h"
#include "os/log.h"
#include "server/actions.h"
#include "server/desk.h"
#include "server/notices.h"

namespace hangsight {
namespace {

constexpr std::size_t slurm_threads = 8;
constexpr std::int32_t stall_samples = 3;
constexpr Duration pruning_period = 1h;
constexpr Duration cluster_retry = 5s;

// A tick visits every job, so on a large cluster they are further apart.
Duration tick_period(std::size_t jobs) { return std::clamp<Duration>(Duration(jobs / 20), 100ms, 2500ms); }

class Dispatcher final : public Server {
 public:
  Dispatcher(Loop& loop, Controller& controller, const Settings& settings, Setup setup, Store store)
      : services_{.loop = loop,
                  .controller = controller,
                  .watch = {.settings = settings, .settling_time = setup.settling_time},
                  .archive = {loop, settings.database, std::move(store)},
                  .slurm = {loop, slurm_threads}},
        actions_(services_, setup.notice_time) {}

  void begin(std::vector<Incident> open, const std::vector<WallTime>& actions, bool paused) {
    services_.watch.paused = paused;
    if (paused) log_warning("actions are paused; 'hangsight resume' ends that");
    for (const WallTime time : actions)
      services_.watch.actions.push_back(monotonic_now() - std::chrono::floor<Duration>(wall_now() - time));
    tick();
    for (Incident& incident : open) feed(event::Restored{std::move(incident)});
    read_cluster();
    services_.archive.prune(services_.watch.settings);
    pruning_ =
        services_.loop.every(pruning_period, [this] { services_.archive.prune(services_.watch.settings); });
  }

  LinkHandlers handlers() override {
    return {.opened = [](const LinkPtr&) {},
            .received = [this](const LinkPtr& link, Message message) { receive(link, std::move(message)); },
            .closed = [this](const LinkPtr& link, const std::string& reason) { disconnect(link, reason); }};
  }

  bool is_agent(std::uint32_t uid) const override {
    return uid == 0 || uid == getuid() || uid == services_.cluster.slurmd_uid;
  }

  void configure(Settings settings) override {
    services_.watch.settings = std::move(settings);
    services_.archive.prune(services_.watch.settings);
  }

  bool idle() const override {
    const auto has_worlds = [](const auto& job) { return !job.second.worlds.empty(); };
    return services_.archive.idle() && std::ranges::none_of(services_.watch.jobs, has_worlds);
  }

 private:
  void tick() {
    feed(event::Tick{wall_now()});
    ticker_ = services_.loop.after(tick_period(services_.watch.jobs.size()), [this] { tick(); });
  }

  void read_cluster() {
    services_.slurm.run([this] { return services_.controller.cluster(); },
                        [this](const Result<ClusterFacts>& facts) {
                          if (facts) {
                            services_.cluster = *facts;
                            services_.watch.slurmd_timeout = facts->slurmd_timeout;
                            return;
                          }
                          log_warning("cannot read Slurm's configuration, trying again: {}", facts.error());
                          cluster_timer_ = services_.loop.after(cluster_retry, [this] { read_cluster(); });
                        });
  }

  void receive(const LinkPtr& link, Message message) {
    if (message.topic != topic::heartbeat && message.topic != topic::testimony)
      return desk_.take(link, std::move(message));
    if (!is_agent(link->peer_uid())) {
      log_warning("uid {} is not Slurm's SlurmdUser, so it may not speak for a node", link->peer_uid());
      return link->close();
    }
    if (message.topic == topic::testimony) {
      if (const auto node = services_.agents.node_of(link))
        inquiries_.take_testimony(*node, std::move(message.body));
    } else if (auto heartbeat = decode<Heartbeat>(message.body)) {
      services_.agents.attach(heartbeat->node, link);
      feed(event::Heard{*std::move(heartbeat)});
    } else {
      log_warning("cannot read a heartbeat: {}", heartbeat.error());
    }
  }

  void disconnect(const LinkPtr& link, const std::string& reason) {
    if (!link) return log_warning("{}", reason);
    const auto node = services_.agents.detach(link);
    if (!node) return;
    log_info("{}: its agent has gone: {}", *node, reason);
    feed(event::Disconnected{*node});
    inquiries_.take_disconnection(*node);
  }

  // No order is answered before this returns, so the detector is never entered twice.
  void feed(Event event) {
    for (Order& order : advance(services_.watch, std::move(event), monotonic_now())) {
      std::visit([this](auto& given) { obey(std::move(given)); }, order);
    }
  }

  void obey(const order::ReadJob& read) {
    services_.slurm.run(
        [this, read] { return event::JobRead{read.key, services_.controller.job(read.label)}; },
        [this, read](event::JobRead answer) {
          if (!answer.job) log_warning("job {}: {}", read.label, answer.job.error());
          feed(std::move(answer));
        });
  }

  void obey(order::ReadHealth read) {
    services_.slurm.run(
        [this, nodes = std::move(read.nodes)] { return services_.controller.health(nodes); },
        [this](const auto& health) { feed(health ? event::HealthRead{*health} : event::HealthRead{}); });
  }

  void obey(Look look) {
    const WorldRef ref = look.ref;
    inquiries_.open(std::move(look), stall_samples,
                    [=, this](Result<Verdict> verdict) { feed(event::Looked{ref, std::move(verdict)}); });
  }

  void obey(order::Save save) {
    services_.archive.save(
        std::move(save.incident), std::move(save.evidence),
        [this, ref = save.ref](Result<IncidentId> id) { feed(event::Saved{ref, std::move(id)}); });
  }

  void obey(order::Act act) {
    actions_.begin(std::move(act), [this](event::Acted acted) { feed(std::move(acted)); });
  }

  void obey(const order::Tell& tell) { notices_.tell(tell.incident); }
  void obey(const order::WarnOfCrowding& warning) { notices_.warn(warning); }

  void obey(order::Release release) {
    for (const std::string& node : release.nodes)
      services_.agents.send(node, {topic::release, encode(release.ref)});
    if (release.run) services_.archive.add_run(*std::move(release.run));
  }

  Services services_;
  Actions actions_;
  Inquiries inquiries_{services_};
  Notices notices_{services_};
  Desk desk_{services_, inquiries_};
  Subscription ticker_;
  Subscription pruning_;
  Subscription cluster_timer_;
};

}  // namespace

Result<std::unique_ptr<Server>> Server::start(Loop& loop, Controller& controller, const Settings& settings,
                                              Setup setup) {
  auto store = Store::open_to_write(settings.database);
  if (!store) return failure(store.error());
  // Several runs of `hangsight run` may share a file, and none of them may close another's incidents.
  auto open = setup.resumes ? store->open_incidents() : std::vector<Incident>{};
  if (!open) return failure(open.error());
  const auto actions = store->actions_since(wall_now() - settings.brake.value_or(Brake{}).period);
  if (!actions) return failure(actions.error());
  const auto paused = store->recall(Desk::pause_note);
  if (!paused) return failure(paused.error());

  auto server = std::make_unique<Dispatcher>(loop, controller, settings, setup, *std::move(store));
  server->begin(*std::move(open), *actions, !paused->value_or("").empty());
  return server;
}

}  // namespace hangsight
