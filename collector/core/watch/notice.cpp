#include "core/watch/notice.h"

#include <fmt/core.h>

#include <algorithm>

namespace hangsight {
namespace {

constexpr std::size_t longest_summary = 600;

// A summary may quote a path or a name that the job chose.
std::string verdict_of(const Finding& finding) {
  std::string summary = finding.summary.substr(0, longest_summary);
  std::ranges::replace_if(summary, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
  return fmt::format("{}, {}. {}", name_of(finding.kind), name_of(finding.certainty), summary);
}

std::string_view plan_of(const Incident& incident) {
  switch (incident.action == Action::none ? incident.intended : incident.action) {
    case Action::requeue: return " Requeueing the job.";
    case Action::cancel: return " Cancelling the job.";
    case Action::cancel_step: return " Ending these ranks; the rest of the job goes on.";
    case Action::none: break;
  }
  return "";
}

}  // namespace

std::string notice_of(const Incident& incident) {
  return fmt::format("{}{}{} More: hangsight show {}", verdict_of(incident.finding),
                     incident.trigger == Trigger::silence ? " The silence limit has passed." : "",
                     plan_of(incident), incident.id);
}

std::string reminder_of(const Incident& incident) {
  return fmt::format("this job was requeued after {} More: hangsight show {}", verdict_of(incident.finding),
                     incident.id);
}

std::string warning_of(const Crowding& crowding) {
  return fmt::format(
      "rank {} holds {} of the {} communicators that its MPI allows; free those it has done with",
      crowding.rank, crowding.communicators, crowding.limit);
}

}  // namespace hangsight
