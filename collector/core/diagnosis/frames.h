// Tells the program's frames from those of MPI and of the runtime.
#pragma once

#include <string>
#include <vector>

#include "core/stack.h"

namespace hangsight {

enum class Owner {
  user,     // the program and its libraries
  runtime,  // the C, C++, Fortran, OpenMP and Python runtimes
  mpi,      // the MPI library and all that it calls
  probe,    // our wrapper, which stands where the MPI_ entry would be
};

// Judges a frame by its module and name alone. Names tell a static MPI's main functions.
Owner owner_of(const Frame& frame);

// The owner of each frame. Whatever MPI calls is MPI's too, which covers transports that we do not know
// and a static MPI's inner functions, unless it is the program's own callback or signal handler.
std::vector<Owner> owners_of(const Stack& stack);

// Null when the stack has no frame of the program.
const Frame* innermost_user_frame(const Stack& stack);
// The program's frame that called MPI; outside MPI, its innermost frame.
const Frame* calling_frame(const Stack& stack);

// "MPI_Bcast", read from the frames' names. Empty outside MPI; "MPI" when no name tells the call.
std::string mpi_call_in(const Stack& stack);

// "find_pivot at file.c:8", "find_pivot", or "solver+0x1a2b" when there is no symbol.
std::string frame_text(const Frame& frame);
// The text of the innermost user frame, or nothing.
std::string where_in(const Stack& stack);

}  // namespace hangsight
