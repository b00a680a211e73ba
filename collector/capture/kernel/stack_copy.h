#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "capture/kernel/process_memory.h"

namespace hangsight {

// In DWARF's order for x86-64: rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15, rip.
using Registers = std::array<std::optional<std::uint64_t>, 17>;
inline constexpr std::size_t frame_pointer_register = 6;
inline constexpr std::size_t stack_pointer_register = 7;
inline constexpr std::size_t instruction_register = 16;

// A thread's registers and the inner part of its stack, at one instant.
struct StackCopy {
  Registers registers;
  std::uint64_t start = 0;
  std::string bytes;
  bool was_running = false;
};

// The thread must not run meanwhile.
StackCopy copy_stack(const Registers& registers, const ProcessMemory& memory);

}  // namespace hangsight
