#include "commands/run.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <random>

#include "agent/agent.h"
#include "os/clocks.h"
#include "os/installation.h"
#include "os/log.h"
#include "os/users.h"
#include "render/report.h"
#include "render/terminal.h"
#include "run/child.h"
#include "server/server.h"
#include "store/questions.h"

namespace hangsight {
namespace {

constexpr int stopped_as_hung = 124;
constexpr int cannot_start = 127;
constexpr Duration time_to_tidy_up = 2s;
constexpr Duration time_to_record = 1min;

Result<std::string> default_database() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state != nullptr && *state == '/') return fmt::format("{}/hangsight/incidents.db", state);
  if (home != nullptr && *home == '/') return fmt::format("{}/.local/state/hangsight/incidents.db", home);
  return failure("HOME is not set, so there is no place for the database; give --database FILE");
}

class Vigil {
 public:
  explicit Vigil(const RunRequest& request)
      : request_(request), child_(loop_, request.command.front(), [this] { stop(); }) {}

  Result<> prepare() {
    auto server = Server::start(loop_, child_, request_.settings,
                                {.notice_time = {}, .settling_time = {}, .resumes = false});
    if (!server) return failure(server.error());
    server_ = *std::move(server);
    auto agent = Agent::start(
        loop_, {.node = short_host_name(), .socket = socket_, .helper = private_file("hangsight-capture")},
        request_.settings);
    if (!agent) return failure(agent.error());
    agent_ = *std::move(agent);
    held_.push_back(join(loop_, agent_->handlers(), server_->handlers()));
    return {};
  }

  Result<int> keep() {
    if (const auto started = child_.start(request_.command, socket_); !started)
      return failure(started.error());
    // Only now, so that the command inherits the signals that our own caller has us ignore.
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
      held_.push_back(loop_.on_signal(signal, [this, signal] { child_.forward(signal); }));
    }
    std::signal(SIGPIPE, SIG_IGN);
    held_.push_back(loop_.on_signal(SIGCHLD, [this] { notice_end(); }));
    agent_->update_step("command", child_.step());
    notice_end();
    loop_.run();
    kill_doomed();
    return child_.was_cancelled() ? stopped_as_hung : child_.exit_status();
  }

 private:
  void stop() {
    doomed_ = agent_->processes();
    for (const ProcessId& process : doomed_) {
      signal_process(process, SIGTERM);
      signal_process(process, SIGCONT);
    }
    held_.push_back(loop_.after(time_to_tidy_up, [this] { kill_doomed(); }));
  }

  void kill_doomed() const {
    for (const ProcessId& process : doomed_) signal_process(process, SIGKILL);
  }

  void notice_end() {
    if (!child_.reap()) return;
    agent_->update_step("command", child_.step());
    held_.push_back(loop_.every(10ms, [this, deadline = monotonic_now() + time_to_record] {
      if ((agent_->idle() && server_->idle()) || monotonic_now() >= deadline) loop_.stop();
    }));
  }

  const RunRequest& request_;
  const std::string socket_ = fmt::format("@hangsight-{}-{:08x}", getpid(), std::random_device()());
  Loop loop_;
  Child child_;
  std::unique_ptr<Server> server_;
  std::unique_ptr<Agent> agent_;
  std::vector<ProcessId> doomed_;
  std::vector<Subscription> held_;
};

void print_last_report(const Session& session, WallTime since) {
  const auto report = session.ask<Report>("show", ShowQuestion{.job = std::to_string(getpid())});
  if (!report || report->incident.detected < since || report->incident.state == IncidentState::recovered)
    return;
  fmt::print(stderr, "\n{}\nTo see this again: hangsight show {} --database {}\n", report_text(*report),
             report->incident.id, tame(session.database));
}

}  // namespace

Result<int> run(const Session& session, RunRequest request) {
  start_log(Severity::warning, "hangsight");
  const auto database = session.database.empty() ? default_database() : session.database;
  if (!database) return failure(database.error());
  request.settings.database = *database;
  const WallTime started = wall_now();
  Result<int> status;
  {
    Vigil vigil(request);
    if (const auto prepared = vigil.prepare(); !prepared) return failure(prepared.error());
    status = vigil.keep();
  }
  if (!status) log_error("{}", status.error());
  print_last_report({.database = *database}, started);
  return status.value_or(cannot_start);
}

}  // namespace hangsight
