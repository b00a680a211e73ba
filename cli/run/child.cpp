#include "run/child.h"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "core/text.h"
#include "hangsight/abi/handover.h"
#include "node/proc.h"
#include "os/clocks.h"
#include "os/files.h"
#include "os/installation.h"
#include "os/spawn.h"
#include "os/users.h"

namespace hangsight {
namespace {

ProcessId id_of(Pid pid) { return {pid, read_stat(pid).value_or(ProcStat{}).start_ticks}; }

std::string prepended(const char* variable, const std::string& entry) {
  const char* held = std::getenv(variable);
  return fmt::format("{}={}{}", variable, entry,
                     held == nullptr || *held == '\0' ? "" : fmt::format(":{}", held));
}

bool only_ancestors_may_trace() {
  return geteuid() != 0 && read_file("/proc/sys/kernel/yama/ptrace_scope").value_or("").starts_with('1');
}

// The terminal sends these to the whole foreground group, and mpirun takes a second one as an order to abort.
bool came_from_terminal(int signal) {
  const bool in_foreground = tcgetpgrp(STDIN_FILENO) == getpgrp() || tcgetpgrp(STDERR_FILENO) == getpgrp();
  return (signal == SIGINT || signal == SIGQUIT) && in_foreground;
}

}  // namespace

Child::Child(Loop& loop, const std::string& name, std::function<void()> stop)
    : loop_(loop), stop_(std::move(stop)) {
  const JobKey key{static_cast<std::uint32_t>(getpid())};
  const std::string label = std::to_string(key.number);
  job_ = {.key = key,
          .label = label,
          .name = std::string(base_name(name)),
          .uid = getuid(),
          .user = user_name(getuid()),
          .nodes = short_host_name(),
          .cpus = std::thread::hardware_concurrency(),
          .started = wall_now()};
  step_ = {.job = key,
           .label = label,
           .id = label + ".batch",
           .script = true,
           .uid = getuid(),
           .gid = getgid(),
           .size = 1,
           .output = read_link("/proc/self/fd/1").value_or("")};
  if (!step_.output.starts_with('/') || step_.output.starts_with("/dev/")) step_.output.clear();
}

Result<> Child::start(const std::vector<std::string>& command, const std::string& socket) {
  const std::string probe = private_file(abi::probe_preload);
  if (probe.find_first_of(": ") != std::string::npos) {
    return failure(probe + ": LD_PRELOAD cannot hold a space or a colon; move the installation");
  }
  std::vector environment{prepended("LD_PRELOAD", probe),
                          prepended("ASAN_OPTIONS", "verify_asan_link_order=0"),
                          fmt::format("{}={}", abi::socket_variable, socket)};
  if (only_ancestors_may_trace()) environment.push_back(fmt::format("{}={}", abi::tracer_variable, getpid()));
  return spawn(command, environment, std::nullopt).map([this](pid_t pid) {
    step_.tasks = {{.process = id_of(pid)}};
  });
}

void Child::forward(int signal) {
  signalled_ = true;
  if (!ended_ && !came_from_terminal(signal)) kill(step_.tasks.front().process.pid, signal);
}

bool Child::reap() {
  Task& task = step_.tasks.front();
  int status = 0;
  if (ended_ || waitpid(task.process.pid, &status, WNOHANG) <= 0) return false;
  task.death = Death{wall_now(), status};
  ended_ = step_.finished = true;
  return true;
}

int Child::exit_status() const {
  const int status = *step_.tasks.front().death->status;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

Result<std::optional<Job>> Child::job(const std::string&) {
  Job job = job_;
  if (ended_) job.state = signalled_ ? JobState::ended_by_slurm : JobState::ended;
  if (cancelled_) job.state = JobState::ended_by_slurm;
  return job;
}

// With no AdminComment, the user is told on standard error.
Result<> Child::comment(const Job&, const std::string& text) {
  // The rest of the line names a command that lacks --database, and the report follows anyway.
  fmt::print(stderr, "hangsight: {}\n", text.substr(0, text.rfind(" More: ")));
  return {};
}

Result<> Child::cancel(const Job&) {
  cancelled_ = true;
  loop_.post(stop_);
  return {};
}

}  // namespace hangsight
