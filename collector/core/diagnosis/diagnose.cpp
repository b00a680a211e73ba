#include "core/diagnose.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/diagnosis/explain.h"
#include "core/diagnosis/threads.h"

namespace hangsight {
namespace {

using namespace diagnosis;

constexpr std::size_t most_remarks = 3;

// The first that fits wins. A straggler comes after the program's faults when those who wait for it are
// caught in one of them anyway. So does stuck-in-mpi, since the members of a mismatch only look matched.
constexpr std::array rules{
    node_lost,
    first_failure,
    frozen,
    hung_on_exhaustion,
    early_exit,
    startup,
    io_blocked,
    thread_deadlock,
    decisive_straggler,
    collective_mismatch,
    window_or_file_mismatch,
    unmatched_message,
    deadlock,
    straggler,
    stuck_in_mpi,
    busy_elsewhere,
    out_of_sight,
    idle,
};

std::string healthy_summary(const Scene& scene) {
  if (scene.world.size() == 0) return "No process of the job could be seen.";
  if (scene.world.with(Stance::dead).size() == scene.world.size())
    return "The job has ended, and no rank failed.";
  if (scene.waiting.empty()) return "No stall: no rank has been waiting in MPI.";
  return fmt::format("No stall: {}, but others are at work.", scene.victims_of({}));
}

Verdict verdict_on(const Scene& scene) {
  for (const auto rule : rules) {
    if (Ruling ruling = rule(scene)) return *std::move(ruling);
  }
  if (const auto silence = scene.snapshot.silent_for) {
    return {.kind = Kind::silent,
            .summary = fmt::format(
                "The job has written no output and no file for {}, which is past its silence limit.",
                clock_text(*silence))};
  }
  return {.summary = healthy_summary(scene)};
}

bool can_be_confirmed(Kind kind) {
  constexpr std::array never{Kind::none,      Kind::startup, Kind::io_blocked,
                             Kind::straggler, Kind::idle,    Kind::silent};
  return std::ranges::count(never, kind) == 0;
}

void append(Lines& lines, const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); }

void weigh(const Scene& scene, const Verdict& verdict, Finding& finding) {
  if (verdict.kind == Kind::none) return;
  const bool down =
      verdict.kind == Kind::node_lost && std::ranges::any_of(scene.snapshot.lost, &LostNode::down);
  finding.doubts = verdict.doubts;
  if (!scene.waiting.empty() && !down) append(finding.doubts, common_doubts(scene, verdict));
  if (verdict.failure || (can_be_confirmed(verdict.kind) && finding.doubts.empty())) {
    finding.certainty = Certainty::confirmed;
  }
  // A failure is certain anyway, so it is `waiting` that says that the survivors may be ended.
  if (!verdict.failure || finding.doubts.empty()) finding.waiting = scene.world.ranks_of(scene.waiting);
}

Lines details_of(const Scene& scene, const Verdict& verdict, const std::vector<Party>& parties) {
  Lines details = verdict.details;
  append(details, window_lock_lines(scene, verdict));
  append(details, lineage_lines(scene, parties));
  append(details, ledger_lines(scene, verdict.kind == Kind::none || verdict.kind == Kind::comm_exhaustion));
  append(details, machine_lines(scene, verdict));
  const Lines& remarks = scene.snapshot.remarks;
  for (const std::string& remark : std::span(remarks).first(std::min(remarks.size(), most_remarks))) {
    details.push_back(capitalized(shortened(remark, 300)));
  }
  return details;
}

// A callback, a pipe and a socket give an admin nothing to check.
bool is_the_programs_own(const Scene& scene, const Verdict& verdict) {
  if (verdict.culprits.empty()) return false;
  const RankState& rank = scene.world[verdict.culprits.front()];
  if (verdict.kind == Kind::stuck_in_mpi) return scene.world.runs_user_code_in_mpi(rank);
  const Thread* blocked = verdict.kind == Kind::io_blocked ? thread_blocked_on_file(rank) : nullptr;
  return blocked != nullptr && blocked->file && !blocked->file->path.starts_with('/');
}

}  // namespace

Finding diagnose(const Snapshot& snapshot) {
  const Scene scene(snapshot);
  const Verdict verdict = verdict_on(scene);
  Finding finding{.kind = verdict.kind,
                  .failure = verdict.failure,
                  .culprits = scene.world.ranks_of(verdict.culprits),
                  .culprit_nodes = scene.world.nodes_of(verdict.culprits),
                  .summary = verdict.summary,
                  .parties = parties_of(scene, verdict),
                  .user_advice = verdict.advice.empty() ? user_advice_for(verdict.kind) : verdict.advice,
                  .signature = signature_of(scene, verdict)};
  if (verdict.kind == Kind::node_lost) {
    finding.culprits = verdict.lost;
    for (const LostNode& lost : snapshot.lost) finding.culprit_nodes.push_back(lost.node);
  }
  weigh(scene, verdict, finding);
  if (finding.failure && !finding.waiting.empty()) {
    finding.summary += fmt::format(" {}.", capitalized(scene.victims_of(verdict.culprits)));
  }
  finding.details = details_of(scene, verdict, finding.parties);
  if (!is_the_programs_own(scene, verdict)) finding.admin_advice = admin_advice_for(finding);
  return finding;
}

}  // namespace hangsight
