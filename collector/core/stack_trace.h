// Which of a snapshot's stacks are worth showing.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/snapshot.h"
#include "core/stack_outline.h"

namespace hangsight {

// What one thread did, or where a rank failed.
struct ThreadTrace {
  Rank rank = 0;
  std::vector<Outline> samples;  // at least one
  bool at_rest = false;          // the thread was not running, so that even one sample tells where it stays
};

struct TraceChoice {
  bool every_thread = false;    // with MPI's own threads, idle pools, wrapper scripts and children
  std::optional<RankSet> only;  // of these ranks
};

// In the order of the ranks. A rank with no stack has a remark that says why.
void for_each_trace(const Snapshot& snapshot, const TraceChoice& choice,
                    const std::function<void(const ThreadTrace&)>& visit);

}  // namespace hangsight
