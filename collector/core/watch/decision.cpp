#include "core/watch/decision.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace hangsight {
namespace {

bool has_followed(const Incident& incident, const std::vector<Incident>& earlier) {
  const Finding& finding = incident.finding;
  return std::ranges::any_of(earlier, [&](const Incident& before) {
    return before.action == Action::requeue && before.finding.signature == finding.signature &&
           before.finding.culprit_nodes != finding.culprit_nodes;
  });
}

Decision requeue_if_allowed(const Incident& incident, const Circumstances& circumstances,
                            std::string reason) {
  if (!incident.job.may_requeue) return {Action::cancel, "the job may not be requeued"};
  const auto used = std::ranges::count(circumstances.earlier, Action::requeue, &Incident::action);
  if (std::cmp_greater_equal(used, circumstances.max_requeues)) {
    return {Action::cancel,
            fmt::format("the job has had the {} requeues that are allowed", circumstances.max_requeues)};
  }
  return {Action::requeue, std::move(reason)};
}

}  // namespace

Decision decide(const Incident& incident, const Circumstances& circumstances) {
  const Kind kind = incident.finding.kind;
  if (circumstances.mode <= Mode::report) return {Action::none, "the policy for this job is to report"};
  if (kind == Kind::node_lost && incident.job.no_kill) return {Action::none, "the job has --no-kill"};
  if (circumstances.others_work && incident.trigger != Trigger::silence) {
    return {Action::cancel_step, "the rest of the job still works"};
  }
  if (circumstances.mode == Mode::cancel) return {Action::cancel, ""};
  if (circumstances.mode == Mode::requeue) return requeue_if_allowed(incident, circumstances, "");
  if (!machine_may_be_at_fault(kind)) return {Action::cancel, ""};
  if (has_followed(incident, circumstances.earlier)) {
    return {Action::cancel, "the same fault has followed the job to other nodes"};
  }
  return requeue_if_allowed(incident, circumstances, "a machine may be at fault");
}

std::vector<std::string> suspect_nodes(const Finding& finding) {
  // When a whole large job is stuck, no node stands out, and avoiding them all would keep it waiting.
  constexpr std::size_t most_suspects = 16;
  return machine_may_be_at_fault(finding.kind) && finding.culprit_nodes.size() <= most_suspects
             ? finding.culprit_nodes
             : std::vector<std::string>{};
}

}  // namespace hangsight
