#include "core/diagnosis/groups.h"

#include <algorithm>

namespace hangsight::diagnosis {
namespace {

std::pair<bool, std::int32_t> place_of(const Seat& seat) { return {seat.view->side != 0, seat.view->rank}; }

}  // namespace

Groups::Groups(const World& world) : world_(&world) {
  for (Index index = 0; index < world.size(); ++index) {
    if (!world[index].mpi()) continue;
    for (const Membership& view : world[index].mpi()->objects) {
      if (view.id == unknown_object) continue;
      std::vector<Seat>& seats = groups_[view.id].by_index;
      if (seats.empty() || seats.back().index != index) seats.push_back({index, &view});
    }
  }
  for (auto& [id, group] : groups_) {
    group.by_place = group.by_index;
    std::ranges::sort(group.by_place, {}, place_of);
  }
}

const std::vector<Seat>& Groups::seats(ObjectId id) const {
  static const std::vector<Seat> nobody;
  const auto found = groups_.find(id);
  return found == groups_.end() ? nobody : found->second.by_index;
}

bool Groups::all_seen(ObjectId id) const {
  const std::vector<Seat>& seen = seats(id);
  return !seen.empty() && std::ssize(seen) >= std::int64_t{seen[0].view->size} + seen[0].view->remote_size;
}

const Membership* Groups::view(Index index, ObjectId id) const {
  const std::vector<Seat>& all = seats(id);
  const auto found = std::ranges::lower_bound(all, index, {}, &Seat::index);
  return found != all.end() && found->index == index ? found->view : nullptr;
}

std::optional<std::int32_t> Groups::own_rank(Index index, ObjectId id) const {
  if (id == world_object) return (*world_)[index].rank();
  const Membership* own = view(index, id);
  return own != nullptr ? std::optional(own->rank) : std::nullopt;
}

std::optional<Index> Groups::peer(Index index, ObjectId id, std::int32_t peer) const {
  // This also finds a rank that has no probe.
  if (id == world_object) return world_->find(peer);
  const Membership* own = view(index, id);
  if (own == nullptr) return std::nullopt;
  if (is_solitary(*own)) return index;
  const std::vector<Seat>& all = groups_.at(id).by_place;
  const std::pair place{peers_side(*own), peer};
  const auto found = std::ranges::lower_bound(all, place, {}, place_of);
  return found != all.end() && place_of(*found) == place ? std::optional(found->index) : std::nullopt;
}

std::span<const Operation> operations_of(const ThreadCall& call) {
  const bool of_requests =
      call.operation.pattern == Pattern::all_of || call.operation.pattern == Pattern::any_of;
  return of_requests ? std::span(call.requests) : std::span(&call.operation, 1);
}

}  // namespace hangsight::diagnosis
