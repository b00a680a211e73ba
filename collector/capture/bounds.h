// What is cut at one of these limits is reported as a gap. docs/capture.md lists them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hangsight::capture_limits {

inline constexpr std::size_t order_bytes = std::size_t{256} << 20;
inline constexpr std::size_t processes = 4096;
inline constexpr std::size_t threads = 1024;  // of one process
inline constexpr std::int32_t samples = 100;
inline constexpr std::size_t frames = 256;                         // of one stack
inline constexpr std::size_t stack_bytes = std::size_t{60} << 10;  // copied from one stack at one instant
inline constexpr std::size_t process_stack_bytes = std::size_t{64} << 20;  // all copies from one process
inline constexpr std::size_t name_bytes = 1024;                            // of a function
inline constexpr std::size_t output_tail_bytes = 4096;

}  // namespace hangsight::capture_limits
