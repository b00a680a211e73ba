#include "core/diagnosis/crowds.h"

#include <algorithm>

namespace hangsight::diagnosis {
namespace {

// Some MPIs return from MPI_Win_lock at once and wait for the lock in the next flush or unlock, so a
// rank that is in a call on a lock does not count as its holder.
bool still_asks_for(const RankState& rank, const Operation& lock) {
  return std::ranges::any_of(rank.calls, [&](const ThreadCall& call) {
    const Operation& asked = call.operation;
    const bool on_lock = asked.pattern == Pattern::lock || asked.pattern == Pattern::one_sided;
    return on_lock && asked.on == lock.on &&
           asked.to.value_or(Envelope{}).peer == lock.to.value_or(Envelope{}).peer;
  });
}

}  // namespace

bool is_away(const RankState& rank) {
  if (rank.stance == Stance::dead) return !rank.mpi() || rank.mpi()->phase < Phase::finalizing;
  return rank.stance == Stance::outside || rank.stance == Stance::stopped;
}

Crowds::Crowds(const World& world, const Groups& groups, Graph& graph)
    : world_(&world), groups_(&groups), graph_(&graph) {
  const Node unseen = graph.add(Gate::all, {});
  const auto with_unseen = [&](Nodes ranks) {
    if (!world.unseen().empty()) ranks.push_back(unseen);
    return join(Gate::all, std::move(ranks));
  };
  not_initializing_ = with_unseen(world.where([](const RankState& rank) { return !rank.mpi(); }));
  strangers_ = not_initializing_.value_or(unseen);
  not_finalizing_ = with_unseen(world.where(
      [](const RankState& rank) { return !rank.mpi() || rank.mpi()->phase < Phase::finalizing; }));
  everybody_away_ = join(Gate::all, world.with(Stance::outside));
  gather_locks();
}

std::optional<Node> Crowds::join(Gate gate, Nodes targets) {
  const auto is_gone = [&](Node node) { return node < world_->size() && (*world_)[node].gone; };
  if (gate == Gate::any && !std::ranges::all_of(targets, is_gone)) std::erase_if(targets, is_gone);
  if (targets.empty()) return std::nullopt;
  return targets.size() == 1 ? targets.front() : graph_->add(gate, targets);
}

std::optional<Node> Crowds::members_away(ObjectId on) {
  const auto [found, fresh] = away_.try_emplace(on);
  if (!fresh) return found->second;
  Nodes away;
  for (const Seat& seat : groups_->seats(on)) {
    if (is_away((*world_)[seat.index])) away.push_back(seat.index);
  }
  return found->second = join(Gate::all, std::move(away));
}

// Each level points at the one below, so ranks at many different numbers still share their edges.
std::vector<Crowds::Level> Crowds::levels_of(ObjectId on, Gate gate) {
  std::map<std::uint64_t, Nodes> by_count;
  for (const Seat& seat : groups_->seats(on)) by_count[seat.view->collectives].push_back(seat.index);
  if (!groups_->all_seen(on)) by_count[0].push_back(strangers_);
  std::vector<Level> levels;
  for (auto& [entered, members] : by_count) {
    if (!levels.empty()) members.push_back(levels.back().node);
    levels.push_back({entered, *join(gate, std::move(members))});
  }
  return levels;
}

std::optional<Node> Crowds::behind(ObjectId on, std::uint64_t number, Gate gate) {
  const auto [found, fresh] = levels_.try_emplace({on, gate});
  if (fresh) found->second = levels_of(on, gate);
  const auto arrived = std::ranges::lower_bound(found->second, number, {}, &Level::entered);
  return arrived == found->second.begin() ? std::nullopt : std::optional(std::prev(arrived)->node);
}

Node Crowds::any_sender(const Membership& receiver) {
  const auto [found, fresh] = senders_.try_emplace({receiver.id, peers_side(receiver)});
  if (!fresh) return found->second;
  Nodes present;
  Nodes gone;
  for (const Seat& seat : groups_->seats(receiver.id)) {
    if ((seat.view->side != 0) != peers_side(receiver)) continue;
    ((*world_)[seat.index].gone ? gone : present).push_back(seat.index);
  }
  if (!groups_->all_seen(receiver.id)) present.push_back(strangers_);
  // On an intracommunicator the receiver is one of those present, and is no help to itself.
  const bool deserted = present.size() <= (receiver.remote_size > 0 ? 0U : 1U) && !gone.empty();
  return found->second = join(Gate::any, deserted ? gone : present).value_or(strangers_);
}

void Crowds::gather_locks() {
  std::map<std::tuple<ObjectId, Target, bool>, Nodes> holders;
  std::map<ObjectId, Nodes> exclusive;
  for (Index index = 0; index < world_->size(); ++index) {
    const RankState& rank = (*world_)[index];
    if (!rank.mpi()) continue;
    for (const Operation& lock : rank.mpi()->locks) {
      if (still_asks_for(rank, lock)) continue;
      const Target target = lock.to.value_or(Envelope{}).peer;
      holders[{lock.on, target, false}].push_back(index);
      if (!lock.exclusive) continue;
      holders[{lock.on, target, true}].push_back(index);
      exclusive[lock.on].push_back(index);
    }
  }
  for (auto& [key, ranks] : holders) holders_[key] = join(Gate::all, std::move(ranks));
  for (auto& [on, ranks] : exclusive) exclusive_holders_[on] = join(Gate::all, std::move(ranks));
}

std::optional<Node> Crowds::lock_holders(ObjectId on, Target target, bool exclusive) {
  if (!target) return exclusive_holders_[on];
  Nodes holders;
  for (const Target held : {target, Target{}}) {
    if (const auto node = holders_[{on, held, !exclusive}]) holders.push_back(*node);
  }
  return join(Gate::all, std::move(holders));
}

}  // namespace hangsight::diagnosis
