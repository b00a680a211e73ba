// Compares what the members passed to the collectives of the objects on which ranks wait.
#pragma once

#include <map>
#include <vector>

#include "core/diagnosis/scene.h"

namespace hangsight::diagnosis {

// From the plainest difference to none. `balance` is counts per member that do not add up.
enum class Difference { call, root, size, balance, none };

struct Meeting {
  const Operation* example = nullptr;
  Difference difference = Difference::none;
  Indices waiters;
  std::size_t known = 0;     // members whose arguments we have
  std::size_t sized = 0;     // those of them with a size to compare
  std::size_t balanced = 0;  // those with a balance
  std::uint64_t balance = 0;
  std::optional<Index> last;  // the member that was counted last
};

using MeetingKey = std::pair<ObjectId, std::uint64_t>;

std::map<MeetingKey, Meeting> meetings_of(const Scene& scene);

// The rank's call with that number, whether it is still in it or has returned. Null if it is not on record.
const Operation* part_in(const RankState& rank, const MeetingKey& key);

// The collective on the object in which the rank waits, or null.
const Operation* awaited_collective(const RankState& rank, ObjectId on);

}  // namespace hangsight::diagnosis
