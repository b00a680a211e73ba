#pragma once

#include <cstdint>
#include <vector>

#include "core/stack.h"

struct Dwarf;

namespace hangsight {

// What DWARF says of an address: its function, and then those inlined into it there, each with its line.
// There is always one frame, which is blank if `debug` is null or does not cover the address.
std::vector<Frame> source_frames(Dwarf* debug, std::uint64_t address);

}  // namespace hangsight
