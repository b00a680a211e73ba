// Groups, in terms of world ranks.
#pragma once

#include <cstdint>

#include "loaded_object.h"

namespace hangsight::probe {

// Without MPI_Init there is no MPI_COMM_WORLD, and the world is asked of a session. 0 goes back to the
// former.
void take_world_from(Word session);

// Enough to tell one group from another, and the same on every rank.
struct GroupSummary {
  std::int32_t size = 0;
  std::int32_t rank = 0;    // ours, if we are a member
  std::int32_t leader = 0;  // the world rank of its rank 0; below 0 for one outside the world
  std::uint64_t hash = 0;
};

// `samples` says how many members go into the hash. Open MPI takes a pass over the world for each.
GroupSummary summarise_local_group(Word communicator, std::int32_t samples);
GroupSummary summarise_remote_group(Word communicator, std::int32_t samples);
GroupSummary summarise_world();

// Only groups that MPI has given out are ever passed back to it.
void remember_group(Word group);
void forget_group(Word group);

// Puts a group's members in the page, and returns their serial; 0 if it is unknown or too large.
std::uint32_t publish_group(Word group);

}  // namespace hangsight::probe
