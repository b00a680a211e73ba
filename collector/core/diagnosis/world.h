// A snapshot's ranks, each with what it is doing. Numbers in a snapshot come from a job, so ranks are
// handled by their position here, and nothing is sized by a number that a job chose.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/snapshot.h"

namespace hangsight::diagnosis {

using Index = std::uint32_t;
using Indices = std::vector<Index>;

enum class Stance {
  waiting,   // in one call, or polling, for about the timeout
  active,    // it has completed an MPI operation of late
  outside,   // not in MPI, and has not been for a while, if ever
  stopped,   // by a signal, a debugger or the freezer
  finished,  // alive after MPI_Finalize
  dead,
};

struct RankState {
  const Process* process = nullptr;
  std::vector<const Process*> relatives;  // its live wrapper scripts and children
  std::span<const ThreadCall> calls;
  Stance stance = Stance::outside;
  bool gone = false;  // dead, or in or past MPI_Finalize or MPI_Abort: it will never answer anybody

  Rank rank() const { return process->rank; }
  const std::optional<MpiState>& mpi() const { return process->mpi; }
  // The thread of its first call, or else the one that speaks for the process. Null if none was read.
  const Thread* thread() const;
  bool is_in(Pattern pattern) const;
  bool overflowed(std::string_view table) const;
  bool computes() const;
  Duration io_quiet() const;
};

struct StackFacts {
  std::string mpi_call;               // empty outside MPI
  bool user_code_inside = false;      // a callback or a signal handler runs within that call
  const Frame* innermost = nullptr;   // of the program's frames
  std::vector<const Frame*> callers;  // the program's frames above MPI, outermost first
};

class World {
 public:
  // `last_known` reads the dead as if they were alive, and every call as a wait however short.
  enum class View { present, last_known };
  explicit World(const Snapshot& snapshot, View view = View::present);

  const Snapshot& snapshot() const { return *snapshot_; }
  // The timeout, or a shorter limit that has brought this look forward.
  Duration patience() const { return patience_; }
  bool long_enough(Duration quiet) const;

  Index size() const { return static_cast<Index>(ranks_.size()); }
  const RankState& operator[](Index index) const { return ranks_[index]; }
  std::optional<Index> find(Rank rank) const;
  // Ranks that the world should have, and of which we have no process.
  const RankSet& unseen() const { return unseen_; }

  template <class Test>
  Indices where(Test test) const {
    Indices found;
    for (Index index = 0; index < size(); ++index) {
      if (test(ranks_[index])) found.push_back(index);
    }
    return found;
  }
  template <class Test>
  Indices among(Indices indices, Test test) const {
    std::erase_if(indices, [&](Index index) { return !test(ranks_[index]); });
    return indices;
  }
  Indices with(Stance stance) const;
  RankSet ranks_of(const Indices& indices) const;
  std::vector<std::string> nodes_of(const Indices& indices) const;

  // Those of an empty stack when there is no such stack.
  const StackFacts& facts(std::optional<StackId> id) const;
  const StackFacts& facts(const Thread* thread) const;
  bool runs_user_code_in_mpi(const RankState& rank) const;

 private:
  void gather_ranks();
  void find_unseen();
  Stance stance_of(const RankState& rank) const;
  Stance stance_by_stacks(const RankState& rank) const;
  bool moves_between_samples(const Thread& thread) const;

  const Snapshot* snapshot_;
  Duration patience_;
  std::vector<RankState> ranks_;
  RankSet unseen_;
  mutable std::vector<std::optional<StackFacts>> facts_;
};

}  // namespace hangsight::diagnosis
