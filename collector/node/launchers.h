// Programs that start ranks, and belong to no world themselves.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/process.h"

namespace hangsight {

enum class Launcher {
  none,
  slurm,  // slurmstepd, as a task is until its exec
  srun,
  mpirun,       // Open MPI's, which also starts the ranks of its own node
  orted,        // its daemon on the other nodes
  hydra,        // mpiexec of the MPICH family
  hydra_proxy,  // the parent of its ranks
};

Launcher launcher_of(std::string_view executable);

// Where a launcher has put a process.
struct Placement {
  std::string world;  // the same on all nodes
  Rank rank = 0;
  std::int32_t size = 0;
  std::string launcher;  // as in Snapshot
};

// Nothing for a child that is no rank, such as ssh.
std::optional<Placement> placement_under(Launcher launcher, Pid parent, Pid child);

// The names of the worlds that the two kinds of mpirun start.
std::string open_mpi_world(std::string_view pmix_namespace);
std::string hydra_world(Pid proxy);

// Whether an mpirun will end its ranks by itself after a time.
bool has_own_timeout(Launcher launcher, Pid pid);

}  // namespace hangsight
