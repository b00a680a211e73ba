#include "core/diagnosis/collectives.h"

#include <algorithm>

namespace hangsight::diagnosis {
namespace {

template <class Visit>
void for_each_collective(const RankState& rank, Visit visit) {
  const auto visit_all = [&](std::span<const Operation> operations) {
    for (const Operation& operation : operations) {
      if (is_numbered(operation)) visit(operation);
    }
  };
  if (!rank.mpi()) return;
  for (const ThreadCall& call : rank.calls) visit_all(operations_of(call));
  visit_all(rank.mpi()->pending);
  visit_all(rank.mpi()->recent);
}

Difference between(const Operation& one, const Operation& other) {
  if (one.call != other.call) return Difference::call;
  if (one.root && other.root && one.root != other.root) return Difference::root;
  if (one.bytes && other.bytes && one.bytes != other.bytes) return Difference::size;
  return Difference::none;
}

void count_in(Meeting& meeting, Index index, const Operation& operation) {
  if (meeting.last == index) return;
  meeting.last = index;
  if (meeting.example != nullptr)
    meeting.difference = std::min(meeting.difference, between(*meeting.example, operation));
  if (meeting.example == nullptr || (!meeting.example->bytes && operation.bytes))
    meeting.example = &operation;
  ++meeting.known;
  meeting.sized += operation.bytes || operation.balance ? 1 : 0;
  meeting.balanced += operation.balance ? 1 : 0;
  meeting.balance += operation.balance.value_or(0);
}

}  // namespace

std::map<MeetingKey, Meeting> meetings_of(const Scene& scene) {
  std::map<MeetingKey, Meeting> meetings;
  std::map<ObjectId, std::uint64_t> furthest;
  for (const Index index : scene.waiting) {
    for (const ThreadCall& call : scene.world[index].calls) {
      for (const Operation& operation : operations_of(call)) {
        const Membership* view = scene.groups.view(index, operation.on);
        if (!is_numbered(operation) || view == nullptr || is_solitary(*view)) continue;
        meetings[{operation.on, operation.number}].waiters.push_back(index);
        furthest[operation.on] = std::max(furthest[operation.on], operation.number);
      }
    }
  }
  for (Index index = 0; index < scene.world.size(); ++index) {
    for_each_collective(scene.world[index], [&](const Operation& operation) {
      const auto limit = furthest.find(operation.on);
      if (limit == furthest.end() || operation.number > limit->second) return;
      count_in(meetings[{operation.on, operation.number}], index, operation);
    });
  }
  for (auto& [key, meeting] : meetings) {
    const bool whole =
        scene.groups.all_seen(key.first) && meeting.balanced == scene.groups.seats(key.first).size();
    if (whole && meeting.balance != 0) meeting.difference = std::min(meeting.difference, Difference::balance);
  }
  return meetings;
}

const Operation* part_in(const RankState& rank, const MeetingKey& key) {
  const Operation* found = nullptr;
  for_each_collective(rank, [&](const Operation& operation) {
    if (found == nullptr && MeetingKey(operation.on, operation.number) == key) found = &operation;
  });
  return found;
}

const Operation* awaited_collective(const RankState& rank, ObjectId on) {
  if (rank.stance != Stance::waiting) return nullptr;
  for (const ThreadCall& call : rank.calls) {
    for (const Operation& operation : operations_of(call)) {
      if (is_numbered(operation) && operation.on == on) return &operation;
    }
  }
  return nullptr;
}

}  // namespace hangsight::diagnosis
