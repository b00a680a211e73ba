// One stack as a reader wants it: the program's frames, and the calls that lead out of it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/names.h"
#include "core/stack.h"

namespace hangsight {

enum class PlaceRole {
  user,      // a frame of the program
  mpi,       // the entry into MPI, under the call's C name
  runtime,   // the entry into libc or a language's runtime
  inner,     // a frame below such an entry, or above main
  remark,    // no frame: "signal handler", "another thread", "SIGSEGV"
  changing,  // no frame: what follows differs from one sample to the next
};
constexpr auto names(PlaceRole) { return spelt("user", "mpi", "runtime", "inner", "remark", "changing"); }

struct Place {
  PlaceRole role = PlaceRole::user;
  std::string name;  // "solver+0x1a2b" where there is no symbol
  bool has_symbol = true;
  std::string file;
  std::uint32_t line = 0;
  auto operator<=>(const Place&) const = default;
};

// Outermost first.
using Outline = std::vector<Place>;

// The MPI call that the probe recorded for a thread.
struct RecordedCall {
  std::string name;
  bool certain = false;  // the thread was in it all the while that its stack was read
  auto operator<=>(const RecordedCall&) const = default;
};

// The probe's frames are left out.
Outline outline_of(const Stack& stack, const RecordedCall& call);

// Puts a Python stack in place of the interpreter's frames.
Outline with_python(const Outline& native, const Stack& python);

}  // namespace hangsight
