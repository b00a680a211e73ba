// The stacks of all ranks, merged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/snapshot.h"
#include "core/stack_outline.h"

namespace hangsight {

struct StackNode {
  Place place;
  // Stable frames split by line, so that the odd rank shows. Changing ones merge by function, and have
  // several.
  std::set<std::uint32_t> lines;
  RankSet ranks;
  bool culprit = false;    // one of the ranks is
  bool changing = false;   // it is, or is below, a PlaceRole::changing node
  std::string busy_below;  // of an MPI call whose folded frames change: the last of them that does not
  std::size_t parent = 0;
  std::vector<std::size_t> children;  // those with culprits first, then by rank
};

// The first node is the root, which stands for no frame. A node comes after its parent.
using StackTree = std::vector<StackNode>;

// The threads that take part, from main on, with the inner frames of MPI and the runtime folded away unless
// they are what sets ranks apart.
StackTree folded_tree(const Snapshot& snapshot, const RankSet& culprits);

// Every frame of every thread and process.
StackTree full_tree(const Snapshot& snapshot, const RankSet& culprits,
                    const std::optional<RankSet>& only = {});

// "solver.c:12" or "solver.c:12,14"; empty with no debug information.
std::string source_of(const StackNode& node);

}  // namespace hangsight
