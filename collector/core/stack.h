#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hangsight {

struct Frame {
  std::string function;  // demangled, with no parameter list; empty when there is no symbol
  std::string file;      // empty when there is no debug information
  std::uint32_t line = 0;
  std::string module;        // the path of the executable or library; "python" for a Python frame
  std::uint64_t offset = 0;  // from the module's load address, so the same in every process
  std::string build_id;
  bool inlined = false;
  bool signal = false;  // the kernel's trampoline: the frames inside it are a signal handler's
  auto operator<=>(const Frame&) const = default;
};

struct Stack {
  std::vector<Frame> frames;  // outermost first
  bool cut_short = false;     // outer frames are missing
  auto operator<=>(const Stack&) const = default;
};

// An index into Snapshot::stacks, where equal stacks stand once.
using StackId = std::uint32_t;

}  // namespace hangsight
