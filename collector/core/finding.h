#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/names.h"
#include "core/rank_set.h"
#include "core/stack.h"

namespace hangsight {

enum class Kind {
  none,
  node_lost,
  frozen,
  comm_exhaustion,
  early_exit,
  startup,
  io_blocked,
  thread_deadlock,
  straggler,
  stuck_in_mpi,
  collective_mismatch,
  unmatched_message,
  deadlock,
  idle,
  silent,
  mpi_error,
  crash,
};
constexpr auto names(Kind) {
  return spelt("none", "node-lost", "frozen", "comm-exhaustion", "early-exit", "startup", "io-blocked",
               "thread-deadlock", "straggler", "stuck-in-mpi", "collective-mismatch", "unmatched-message",
               "deadlock", "idle", "silent", "mpi-error", "crash");
}

constexpr bool machine_may_be_at_fault(Kind kind) {
  return kind == Kind::node_lost || kind == Kind::frozen || kind == Kind::stuck_in_mpi;
}

enum class Certainty { suspected, confirmed };
constexpr auto names(Certainty) { return spelt("suspected", "confirmed"); }

// Ranks that do the same thing in the same place: one line of the report, and one box of the wait-for graph.
struct Party {
  RankSet ranks;
  std::string nodes;  // in Slurm's range form
  std::string doing;  // "MPI_Recv(source=1, tag=9976) on #4"
  std::string where;  // "pcamax_ at pcamax_.c:412"
  bool culprit = false;
  std::vector<std::uint32_t> waits_for;  // indices into Finding::parties
  bool operator==(const Party&) const = default;
};

struct Finding {
  Kind kind = Kind::none;
  Certainty certainty = Certainty::suspected;
  bool failure = false;  // a rank has died of it
  RankSet culprits;
  std::vector<std::string> culprit_nodes;
  RankSet waiting;  // the stall is over when these ranks have completed their calls
  std::string summary;
  std::vector<Party> parties;        // culprits first; a few dozen at most, with the rest merged
  std::vector<std::string> details;  // lines: lineage, near misses, last calls, the ledger, node evidence
  std::vector<std::string> doubts;   // what might still end it
  std::string user_advice;
  std::string admin_advice;
  std::string signature;  // eight hexadecimal digits
  bool operator==(const Finding&) const = default;
};

}  // namespace hangsight
