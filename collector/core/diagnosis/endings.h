// How each rank's life ended, as far as it shows in that rank alone.
#pragma once

#include <optional>

#include "core/diagnosis/world.h"

namespace hangsight::diagnosis {

enum class Ending {
  none,        // alive and well, or done with its work
  quit,        // by exit() or MPI_Abort, which may make the launcher end the rest
  left_call,   // it exited inside a call: by MPI's doing, a signal handler's or another thread's
  fault,       // an MPI error or a signal of its own making
  cut_off,     // a transport error, or an abort inside MPI: what a peer's death looks like
  killed,      // SIGKILL, or no trace at all
  terminated,  // a signal that launchers send when they clean up
};

Ending ending_of(const World& world, const RankState& rank);

// The error that the rank died of, or null.
const MpiError* fatal_error(const RankState& rank);
// By the probe's record, or else by the wait status.
std::optional<int> fatal_signal_number(const RankState& rank);

// The stack at the moment of failure, if the probe kept one.
std::optional<StackId> last_stack(const RankState& rank);

}  // namespace hangsight::diagnosis
