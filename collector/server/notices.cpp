#include "server/notices.h"

#include <fmt/core.h>

#include "codec/public_json.h"
#include "core/watch/notice.h"
#include "os/command.h"
#include "os/log.h"

namespace hangsight {
namespace {

constexpr std::size_t most_hooks_waiting = 1000;

Result<> comment_and_mail(Controller& controller, const std::string& label, std::uint32_t uid,
                          const std::string& line) {
  return controller.job(label).and_then([&](const std::optional<Job>& job) -> Result<> {
    if (!job || job->uid != uid) return {};
    Result<> commented = job->state <= JobState::suspended ? controller.comment(*job, line) : Result<>();
    if (job->mail_to.empty()) return commented;
    return controller.mail(*job, fmt::format("Hangsight: job {}", label), line + '\n').and_then([&] {
      return commented;
    });
  });
}

auto logger_for(const std::string& label) {
  return [label](const Result<>& result) {
    if (!result) log_warning("job {}: cannot tell its owner: {}", label, result.error());
  };
}

}  // namespace

void Notices::send(const std::string& label, std::uint32_t uid, const std::string& line) {
  services_.slurm.run(
      [=, &controller = services_.controller] { return comment_and_mail(controller, label, uid, line); },
      logger_for(label));
}

void Notices::tell(const Incident& incident) {
  const std::string line = notice_of(incident);
  log_info("job {}: {}", incident.job.label, line);
  if (incident.would_have != Action::none) {
    log_info("job {}: no {}, because {}", incident.job.label, name_of(incident.would_have), incident.reason);
  }
  send(incident.job.label, incident.job.uid, line);
  run_hook(public_text(incident));
}

void Notices::warn(const order::WarnOfCrowding& warning) {
  const Crowding& crowding = warning.crowding;
  const std::string line = warning_of(crowding);
  log_info("job {}: {}", warning.label, line);
  send(warning.label, warning.job.uid, line);
  run_hook(public_text(PublicRow{{"warning", "communicators"},
                                 {"job", warning.label},
                                 {"rank", std::int64_t{crowding.rank}},
                                 {"communicators", static_cast<std::int64_t>(crowding.communicators)},
                                 {"limit", static_cast<std::int64_t>(crowding.limit)},
                                 {"summary", line}}));
}

void Notices::run_hook(std::string input) {
  const Settings& settings = services_.watch.settings;
  if (settings.hook.empty()) return;
  if (hooks_waiting_ == most_hooks_waiting)
    return log_error("{}: skipped, as {} calls are waiting", settings.hook, hooks_waiting_);
  ++hooks_waiting_;
  hooks_.run([command = Command{.arguments = {settings.hook},
                                .input = std::move(input += '\n'),
                                .deadline = settings.hook_timeout}] { return output_of(command); },
             [this](const Result<std::string>& output) {
               --hooks_waiting_;
               if (!output) log_warning("the notification hook: {}", output.error());
             });
}

}  // namespace hangsight
