#include "doctor/trial.h"

#include <fmt/core.h>

#include <latch>
#include <mutex>
#include <thread>

#include "config/config.h"
#include "core/text.h"
#include "os/clocks.h"
#include "os/command.h"
#include "os/installation.h"
#include "slurm/slurm.h"
#include "store/questions.h"

namespace hangsight {
namespace {

constexpr Duration trial_timeout = 5s;
constexpr Duration queue_time = 5min;
constexpr Duration extra_time = 2min;

template <class Condition>
bool comes_true(Duration within, Condition condition) {
  for (const Instant deadline = monotonic_now() + within; !condition(); std::this_thread::sleep_for(500ms)) {
    if (monotonic_now() >= deadline) return false;
  }
  return true;
}

Result<std::string> submit_trial(const std::string& partition, Duration timeout) {
  Command command{
      .arguments = {"sbatch", "--parsable", "--job-name=hangsight-doctor", "--output=/dev/null", "--chdir=/",
                    "--no-requeue", fmt::format("--time={}", (timeout + extra_time) / 1min + 2),
                    "--hangsight=cancel", fmt::format("--hangsight-timeout={}s", timeout / 1s)},
      .input = "#!/bin/sh\nexec \"$1\" doctor --hang\n"};
  if (!partition.empty()) command.arguments.push_back("--partition=" + partition);
  command.arguments.insert(command.arguments.end(), {"/dev/stdin", install_prefix() + "/bin/hangsight"});
  return output_of(command).map([](const std::string& id) { return id.substr(0, id.find_first_of(";\n")); });
}

void follow_trial(const Session& session, const std::string& job, Duration timeout,
                  const std::function<void(const Check&)>& report) {
  const auto controller = slurm_controller();
  const bool started = comes_true(queue_time, [&] {
    const auto facts = controller->job(job);
    return facts && (!*facts || (*facts)->state != JobState::pending);
  });
  report({"test job", started, "job " + job + (started ? " has started" : " is still pending"),
          "choose an idle partition with --partition"});
  if (!started) return;

  Result<Report> shown = failure("");
  comes_true(timeout + extra_time, [&] {
    shown = session.ask<Report>("show", ShowQuestion{.job = job});
    return shown &&
           (shown->incident.state == IncidentState::closed || shown->incident.would_have != Action::none);
  });
  report({"detection", shown.has_value(),
          shown ? fmt::format("incident {}", shown->incident.id) : "the hang was not noticed",
          "see whether 'hangsight jobs' lists it, and read the log of its node's agent"});
  if (!shown) return;
  const Incident& incident = shown->incident;
  const auto& gaps = shown->snapshot.gaps;
  report({"diagnosis", incident.finding.kind == Kind::thread_deadlock,
          gaps.empty() ? incident.finding.summary : gaps.front().reason,
          "check that the agent runs as root, and that ptrace is allowed on that node"});
  report({"action", incident.action == Action::cancel || incident.would_have != Action::none,
          incident.action == Action::cancel ? "the job was cancelled" : "none: " + incident.reason,
          "read the server's log"});
}

}  // namespace

void run_trial(const Session& session, const std::string& partition,
               const std::function<void(const Check&)>& report) {
  const Duration timeout =
      std::max(trial_timeout, load_settings(session.config).value_or(Settings{}).min_timeout);
  const auto job = submit_trial(partition, timeout);
  if (!job)
    return report({"test job", false, job.error(), "mend that, or choose a partition with --partition"});
  follow_trial(session, *job, timeout, report);
  // It fails for a job that has ended, as this one should have.
  static_cast<void>(run_command({{"scancel", *job}}));
}

int hang_for_trial() {
  std::mutex one;
  std::mutex other;
  std::latch both_hold_one(2);
  const auto lock_in_turn = [&](std::mutex& first, std::mutex& second) {
    const std::lock_guard held(first);
    both_hold_one.arrive_and_wait();
    const std::lock_guard wanted(second);
  };
  const std::jthread rival(lock_in_turn, std::ref(other), std::ref(one));
  lock_in_turn(one, other);
  return 0;
}

}  // namespace hangsight
