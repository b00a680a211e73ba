// One function for each way in which a job stalls or fails. diagnose() tries them in order.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/diagnosis/scene.h"
#include "core/finding.h"

namespace hangsight::diagnosis {

using Lines = std::vector<std::string>;

struct Verdict {
  Kind kind = Kind::none;
  Indices culprits;  // sorted
  RankSet lost;      // culprits on lost nodes, which have no index
  std::string summary;
  Lines details;
  Lines doubts;          // its own; those that hold for every kind are added later
  bool failure = false;  // a rank has died of it
  std::string advice;    // where there is a better next step than the kind's usual one
  Lines marks;           // what tells this fault from others, where the ranks' present calls do not
};
using Ruling = std::optional<Verdict>;

// departures.cpp
Ruling node_lost(const Scene& scene);
Ruling frozen(const Scene& scene);
Ruling early_exit(const Scene& scene);

// failures.cpp
Ruling first_failure(const Scene& scene);

// ledger.cpp
Ruling hung_on_exhaustion(const Scene& scene);
// `failed` is a rank with an MPI error.
Ruling failed_on_exhaustion(const Scene& scene, Index failed);
// Live communicators against the limit, with their creation sites. Unless `always`, only if they are many.
Lines ledger_lines(const Scene& scene, bool always);

// stragglers.cpp
Ruling startup(const Scene& scene);
Ruling io_blocked(const Scene& scene);
Ruling thread_deadlock(const Scene& scene);
// A straggler whose return would let somebody go on.
Ruling decisive_straggler(const Scene& scene);
Ruling straggler(const Scene& scene);
Ruling busy_elsewhere(const Scene& scene);
Ruling idle(const Scene& scene);

// mismatches.cpp
Ruling collective_mismatch(const Scene& scene);
// Ranks that freed a communicator and went on to MPI_Finalize, while others wait in a collective on it.
Indices gone_after_freeing(const Scene& scene);
Ruling window_or_file_mismatch(const Scene& scene);

// knots.cpp
Ruling unmatched_message(const Scene& scene);
Ruling deadlock(const Scene& scene);
// Of the ranks that could satisfy a wildcard receive, the minority that has never sent to it with its tag.
Indices silent_senders(const Scene& scene, Index receiver, const Operation& receive);

// stuck.cpp
Ruling stuck_in_mpi(const Scene& scene);
Ruling out_of_sight(const Scene& scene);

}  // namespace hangsight::diagnosis
