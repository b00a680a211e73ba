// Folds any number of ranks into the few lines of a report.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/diagnosis/endings.h"
#include "core/diagnosis/explain.h"
#include "core/diagnosis/threads.h"
#include "core/host_list.h"

namespace hangsight::diagnosis {
namespace {

// For the culprits, and again for the others.
constexpr std::size_t most_parties = 6;
// Ranks in the same call and place get a line for each set of arguments, up to this many.
constexpr std::size_t most_variants = 4;

// A bit for each party.
using PartySet = std::uint32_t;

struct Draft {
  Indices ranks;
  std::string doing;
  std::string where;
  bool culprit = false;
};

std::string dead_text(const Scene& scene, Index index) {
  const RankState& rank = scene.world[index];
  if (const MpiError* error = fatal_error(rank)) {
    const bool in_wait = scene.call_name(index) == error->operation.call && !rank.calls.empty() &&
                         !rank.calls.front().requests.empty();
    return "failed in " + (in_wait ? scene.call_text(index) : describe(error->operation, scene.labels));
  }
  if (!rank.calls.empty()) return "died in " + scene.call_text(index);
  if (!rank.mpi()) return "ended";
  if (rank.mpi()->phase == Phase::finalized) return "ended after MPI_Finalize";
  return rank.mpi()->called_exit ? "exited" : "died outside MPI";
}

std::string doing_of(const Scene& scene, Index index) {
  const RankState& rank = scene.world[index];
  const std::string call = scene.call_text(index);
  switch (rank.stance) {
    case Stance::dead: return dead_text(scene, index);
    case Stance::stopped: return call.empty() ? "stopped outside MPI" : "stopped in " + call;
    case Stance::finished: return activity_text(rank) + " after MPI_Finalize";
    case Stance::outside: return activity_text(rank);
    case Stance::active: return call.empty() ? activity_text(rank) : "passing through " + call;
    case Stance::waiting: break;
  }
  return !rank.calls.empty() && rank.calls.front().polling ? "polls " + call : call;
}

std::string where_of(const Scene& scene, Index index) {
  const Frame* frame = scene.world.facts(last_stack(scene.world[index])).innermost;
  return scene.world[index].stance == Stance::dead && frame != nullptr ? frame_text(*frame)
                                                                       : scene.place(index);
}

std::vector<Draft> split_by_arguments(const Scene& scene, const Indices& ranks, const std::string& where) {
  std::vector<Draft> drafts;
  for (const Index index : ranks) {
    std::string doing = doing_of(scene, index);
    const auto found = std::ranges::find(drafts, doing, &Draft::doing);
    if (found != drafts.end()) {
      found->ranks.push_back(index);
    } else if (drafts.size() < most_variants) {
      drafts.push_back({{index}, std::move(doing), where});
    } else {
      return {{ranks, drafts.front().doing + ", and the like", where}};
    }
  }
  return drafts;
}

// Keeps the largest parties, and the smallest too, since the odd rank is what a reader looks for.
void merge_the_rest(std::vector<Draft>& drafts) {
  if (drafts.size() <= most_parties) return;
  std::ranges::stable_sort(drafts, std::greater<>(), [](const Draft& draft) { return draft.ranks.size(); });
  std::swap(drafts[most_parties - 2], drafts.back());
  Draft rest{.doing = fmt::format("in {} other calls and places", drafts.size() - (most_parties - 1))};
  for (const Draft& draft : std::span(drafts).subspan(most_parties - 1)) {
    rest.ranks.insert(rest.ranks.end(), draft.ranks.begin(), draft.ranks.end());
  }
  rest.ranks = sorted_once(std::move(rest.ranks));
  drafts.resize(most_parties - 1);
  drafts.push_back(std::move(rest));
}

std::vector<Draft> drafts_of(const Scene& scene, const Indices& ranks) {
  std::map<std::tuple<Stance, std::string, std::string>, Indices> alike;
  for (const Index index : ranks) {
    alike[{scene.world[index].stance, scene.call_name(index), where_of(scene, index)}].push_back(index);
  }
  std::vector<Draft> drafts;
  for (const auto& [key, members] : alike) {
    std::ranges::move(split_by_arguments(scene, members, std::get<2>(key)), std::back_inserter(drafts));
  }
  std::ranges::sort(drafts, {}, [](const Draft& draft) { return draft.ranks.front(); });
  merge_the_rest(drafts);
  return drafts;
}

// For each node of the graph, the parties that it stands for.
std::vector<PartySet> parties_by_node(const Scene& scene, const std::vector<Draft>& drafts, PartySet unseen) {
  std::vector<PartySet> sets(scene.graph.size());
  for (std::size_t party = 0; party < drafts.size(); ++party) {
    for (const Index index : drafts[party].ranks) sets[index] = PartySet{1} << party;
  }
  sets[scene.world.size()] = unseen;
  for (Node node = scene.world.size(); node < scene.graph.size(); ++node) {
    for (const Node target : scene.graph.targets(node)) sets[node] |= sets[target];
  }
  return sets;
}

Party unseen_party(const Scene& scene, const Verdict& verdict) {
  if (verdict.lost.empty()) return {.ranks = scene.world.unseen(), .doing = "cannot be seen"};
  Lines nodes;
  for (const LostNode& lost : scene.snapshot.lost) nodes.push_back(lost.node);
  return {.ranks = verdict.lost, .nodes = fold_hosts(nodes), .doing = "on a lost node", .culprit = true};
}

}  // namespace

std::vector<Party> parties_of(const Scene& scene, const Verdict& verdict) {
  std::vector<Draft> drafts = drafts_of(scene, verdict.culprits);
  for (Draft& draft : drafts) draft.culprit = true;
  const Indices everybody = scene.world.where([](const RankState&) { return true; });
  std::ranges::move(drafts_of(scene, without(everybody, verdict.culprits)), std::back_inserter(drafts));

  // The ranks that we cannot see come first when they are the culprits, and else last.
  const Party unseen = unseen_party(scene, verdict);
  const std::size_t unseen_at = unseen.culprit ? 0 : drafts.size();
  if (!unseen.ranks.empty()) drafts.emplace(drafts.begin() + static_cast<std::ptrdiff_t>(unseen_at));
  const std::vector<PartySet> sets =
      parties_by_node(scene, drafts, unseen.ranks.empty() ? 0 : PartySet{1} << unseen_at);

  std::vector<Party> parties;
  for (const Draft& draft : drafts) {
    Party party{scene.world.ranks_of(draft.ranks), fold_hosts(scene.world.nodes_of(draft.ranks)), draft.doing,
                draft.where, draft.culprit};
    PartySet awaited = 0;
    for (const Index index : draft.ranks) {
      if (const auto node = scene.waits[index].node) awaited |= sets[*node];
    }
    for (std::uint32_t other = 0; other < drafts.size(); ++other) {
      if ((awaited >> other & 1U) != 0) party.waits_for.push_back(other);
    }
    parties.push_back(draft.ranks.empty() ? unseen : party);
  }
  return parties;
}

}  // namespace hangsight::diagnosis
