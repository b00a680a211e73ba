#include "doctor/trial.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "config/config.h"
#include "os/clocks.h"
#include "os/command.h"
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

// A site may have no MPI compiler, so the job only sleeps, under a silence limit.
Result<std::string> submit_trial(const std::string& partition, Duration timeout) {
  Command command{
      .arguments = {"sbatch", "--parsable", "--job-name=hangsight-doctor", "--output=/dev/null", "--chdir=/",
                    "--no-requeue", fmt::format("--time={}", (timeout + extra_time) / 1min + 2),
                    "--hangsight=cancel", fmt::format("--hangsight-silence={}s", timeout / 1s)},
      .input = "#!/bin/sh\nexec sleep 1d\n"};
  if (!partition.empty()) command.arguments.push_back("--partition=" + partition);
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
  const bool has_stack =
      std::ranges::any_of(shown->snapshot.stacks, [](const Stack& stack) { return !stack.frames.empty(); });
  report({"capture", has_stack && gaps.empty(),
          !gaps.empty() ? gaps.front().reason
          : has_stack   ? "its stack was read"
                        : "it has no stack",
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

}  // namespace hangsight
