#include "render/rank_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "render/phrases.h"

namespace hangsight {
namespace {

const Stack& stack_of(const Thread& thread, const Snapshot& snapshot) {
  static const Stack missing;
  const bool has_one = !thread.samples.empty() && thread.samples.front() < snapshot.stacks.size();
  return has_one ? snapshot.stacks[thread.samples.front()] : missing;
}

MappedRank mapped(const Process& process, const Snapshot& snapshot, const ObjectLabels& labels) {
  if (process.death) return {process.rank, "has ended", death_text(process)};
  static const Thread unread;
  const Thread& thread = process.threads.empty() ? unread : process.threads.front();
  const Stack& stack = stack_of(thread, snapshot);
  MappedRank rank{process.rank, std::string(activity_text(thread.activity))};
  rank.doing = rank.state;
  const bool held = thread.activity == Activity::stopped || thread.activity == Activity::debugged;
  if (!held && process.mpi && !process.mpi->calls.empty()) {
    rank.state = "in " + process.mpi->calls.front().operation.call;
    rank.doing = describe(process.mpi->calls.front(), labels);
  } else if (const std::string call = mpi_call_in(stack); !held && !call.empty()) {
    rank.doing = rank.state = "in " + call;
  }
  if (const std::string where = where_in(stack); !where.empty()) rank.doing += ", in " + where;
  return rank;
}

}  // namespace

RankMap rank_map(const Report& report, const ObjectLabels& labels) {
  const Snapshot& snapshot = report.snapshot;
  std::map<Rank, std::pair<std::string_view, MappedRank>> ranks;
  for (const LostNode& lost : snapshot.lost) {
    for (const Rank rank : lost.ranks.list())
      ranks[rank] = {lost.node, {rank, "on a lost node", "its node is lost"}};
  }
  for (const Process& process : snapshot.processes) {
    if (process.principal) ranks.try_emplace(process.rank, process.node, mapped(process, snapshot, labels));
  }
  for (const Gap& gap : snapshot.gaps) {
    if (gap.rank)
      ranks.try_emplace(*gap.rank, gap.node, MappedRank{*gap.rank, "could not be read", gap.reason});
  }
  RankMap nodes;
  std::map<std::string_view, std::size_t> index;
  for (auto& [number, placed] : ranks) {
    const auto [found, fresh] = index.try_emplace(placed.first, nodes.size());
    if (fresh) nodes.emplace_back().first = placed.first;
    nodes[found->second].second.push_back(std::move(placed.second));
  }
  return nodes;
}

}  // namespace hangsight
