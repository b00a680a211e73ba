// Ranks that are no longer there to answer: on a lost node, stopped, or gone.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/diagnosis/explain.h"
#include "core/diagnosis/threads.h"
#include "core/host_list.h"

namespace hangsight::diagnosis {
namespace {

// When all possible senders of a wildcard receive have left, most have usually done their part.
Indices narrowed_to_silent_senders(const Scene& scene, const Indices& gone) {
  const Indices left_behind =
      scene.world.among(scene.waiting, [](const RankState& rank) { return !rank.gone; });
  if (left_behind.size() != 1 || scene.waits[left_behind[0]].open.size() != 1) return gone;
  const Indices silent = silent_senders(scene, left_behind[0], *scene.waits[left_behind[0]].open[0]);
  return !silent.empty() && std::ranges::includes(gone, silent) ? silent : gone;
}

// The graph lets a wildcard receive look past senders that are gone. If that ends in a knot, a minority that
// left without ever sending on the tag is the likelier cause.
Indices gone_from_knotted_wildcards(const Scene& scene) {
  std::set<ObjectId> examined;
  for (const Index index : scene.knotted) {
    for (const Operation* receive : scene.waits[index].open) {
      if (!receive->from || receive->from->peer || !examined.insert(receive->on).second) continue;
      const auto used = [&](const Channel& channel) {
        return channel.on == receive->on && channel.sent > 0 &&
               channel.tag == receive->from->tag.value_or(channel.tag) &&
               scene.groups.own_rank(index, channel.on) == channel.peer;
      };
      Indices silent;
      const std::vector<Seat>& seats = scene.groups.seats(receive->on);
      for (const Seat& seat : seats) {
        const RankState& rank = scene.world[seat.index];
        if (rank.gone && !rank.overflowed("channels") && std::ranges::none_of(rank.mpi()->channels, used)) {
          silent.push_back(seat.index);
        }
      }
      if (!silent.empty() && silent.size() * 2 < seats.size()) return silent;
    }
  }
  return {};
}

std::string departure_text(const Scene& scene, const Indices& gone) {
  const RankState& first = scene.world[gone.front()];
  if (first.stance == Stance::dead) {
    const bool finalized = first.mpi() && first.mpi()->phase == Phase::finalized;
    return scene.subject(gone, "has", "have") + (finalized ? " exited" : " exited without MPI_Finalize");
  }
  if (first.stance == Stance::finished) return scene.subject(gone, "is", "are") + " past MPI_Finalize";
  return fmt::format("{} in {}", scene.subject(gone, "is", "are"), scene.call_name(gone.front()));
}

}  // namespace

Ruling node_lost(const Scene& scene) {
  const std::vector<LostNode>& lost = scene.snapshot.lost;
  if (lost.empty()) return std::nullopt;
  const bool down = std::ranges::any_of(lost, &LostNode::down);
  const bool survivors_stall = !scene.waiting.empty() && scene.world.with(Stance::active).empty();
  if (!down && !survivors_stall)
    return Verdict{.summary = "A node does not respond, but no rank waits for it."};
  RankSet ranks;
  Lines nodes;
  for (const LostNode& node : lost) {
    ranks.add(node.ranks);
    nodes.push_back(node.node);
  }
  std::string summary = fmt::format("{} {}", shortened(fold_hosts(nodes)), lost.size() == 1 ? "is" : "are");
  summary += down ? " down" : " not responding";
  if (!ranks.empty()) summary += ", with " + ranks_text(ranks);
  if (!scene.waiting.empty()) summary += "; " + scene.victims_of({});
  return Verdict{.kind = Kind::node_lost,
                 .lost = ranks,
                 .summary = (lost.size() == 1 ? "Node " : "Nodes ") + summary + "."};
}

Ruling frozen(const Scene& scene) {
  const Indices stopped = scene.world.with(Stance::stopped);
  if (stopped.empty() || scene.waiting.empty()) return std::nullopt;
  const bool debugged = is_debugged(*scene.world[stopped.front()].process);
  return Verdict{.kind = Kind::frozen,
                 .culprits = stopped,
                 .summary = fmt::format("{} {} on {}; {}.", scene.subject(stopped, "is", "are"),
                                        debugged ? "held by a debugger" : "stopped",
                                        shortened(fold_hosts(scene.world.nodes_of(stopped))),
                                        scene.victims_of(stopped))};
}

Ruling early_exit(const Scene& scene) {
  Indices gone = scene.world.among(scene.awaited, [](const RankState& rank) { return rank.gone; });
  if (gone.empty()) gone = gone_from_knotted_wildcards(scene);
  if (gone.empty()) gone = gone_after_freeing(scene);
  if (gone.empty()) return std::nullopt;
  const Indices culprits = narrowed_to_silent_senders(scene, gone);
  const Indices left_behind = without(scene.waiting, gone);
  Verdict verdict{
      .kind = Kind::early_exit,
      .culprits = culprits,
      .summary = fmt::format("{}, while {}.", departure_text(scene, culprits), scene.victims_of(culprits)),
      .details = near_misses(scene, left_behind)};
  if (!left_behind.empty() && culprits.size() > left_behind.size()) {
    verdict.advice =
        fmt::format("Most ranks have finished. Check why {} made a call that they did not answer.",
                    scene.named(left_behind));
  }
  return verdict;
}

}  // namespace hangsight::diagnosis
