#include "capture/kernel/stack_copy.h"

#include <algorithm>

#include "capture/bounds.h"

namespace hangsight {

StackCopy copy_stack(const Registers& registers, const ProcessMemory& memory) {
  // A function may keep saved registers this far below the stack pointer.
  constexpr std::uint64_t red_zone = 128;
  const std::uint64_t pointer = registers[stack_pointer_register].value_or(0);
  std::uint64_t start = pointer - red_zone;
  std::uint64_t size = capture_limits::stack_bytes;
  // The main thread's stack may have grown since the mappings were read.
  if (const Mapping* mapping = memory.mapping_at(pointer)) {
    start = std::max(start, mapping->start);
    size = std::min(size, mapping->end - start);
  }
  return {.registers = registers, .start = start, .bytes = memory.read(start, size)};
}

}  // namespace hangsight
