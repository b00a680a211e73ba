// The evidence about one world at one moment. It is all that a diagnosis reads.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/process.h"

namespace hangsight {

// Something that could not be read.
struct Gap {
  std::string node;
  std::optional<Rank> rank;
  std::string reason;
  bool operator==(const Gap&) const = default;
};

struct FabricPort {
  std::string name;   // "mlx5_0/1"
  std::string state;  // "ACTIVE"
  std::uint64_t errors = 0;
  std::uint64_t link_downs = 0;
  bool moving = false;
  bool operator==(const FabricPort&) const = default;
};

struct NodeEvidence {
  std::string node;
  std::optional<double> memory_pressure;  // the share of the last 10 s in which all tasks stalled, in percent
  std::optional<double> io_pressure;
  std::uint64_t available_memory_kb = 0;
  std::uint64_t oom_kills = 0;  // since boot
  std::vector<FabricPort> ports;
  bool operator==(const NodeEvidence&) const = default;
};

// A node whose agent is silent and which Slurm reports as not responding.
struct LostNode {
  std::string node;
  RankSet ranks;
  bool down = false;
  bool operator==(const LostNode&) const = default;
};

struct Snapshot {
  Duration timeout{};
  Duration quiet{};       // since any process of the world made progress
  std::int32_t size = 0;  // ranks that the world should have; those with no process could not be seen
  bool parallel = false;  // a launcher started the processes, so they may be ranks that have no probe
  std::string launcher;   // "srun", "mpirun", "hydra", or empty
  std::vector<Process> processes;  // by rank
  std::vector<Stack> stacks;
  std::vector<NodeEvidence> nodes;
  std::vector<Gap> gaps;
  std::vector<LostNode> lost;
  Duration lost_patience{};           // how long survivors must have waited for a lost node
  std::vector<std::string> ways_out;  // above the ranks: "the step has its own time limit"
  std::vector<std::string> remarks;   // facts for the report: "an srun waits for the CPUs that step 0 holds"
  std::string output_tail;
  std::optional<Duration> silent_for;  // set once the job has passed its silence limit
  bool ended_from_outside = false;     // by scancel, a time limit, a forwarded signal or our own action
  bool operator==(const Snapshot&) const = default;
};

// Calls `visit` on every StackId that the process holds.
template <class Visit>
void for_each_stack_id(Process& process, Visit visit) {
  const auto visit_if_set = [&](std::optional<StackId>& id) {
    if (id) visit(*id);
  };
  for (Thread& thread : process.threads) {
    for (StackId& id : thread.samples) visit(id);
    visit_if_set(thread.python);
  }
  if (!process.mpi) return;
  for (CreationSite& site : process.mpi->ledger.sites) visit_if_set(site.stack);
  if (process.mpi->error) visit_if_set(process.mpi->error->stack);
  if (process.mpi->fatal_signal) visit_if_set(process.mpi->fatal_signal->stack);
}

}  // namespace hangsight
