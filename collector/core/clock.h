#pragma once

#include <chrono>
#include <string>

namespace hangsight {

using namespace std::chrono_literals;

using Duration = std::chrono::milliseconds;
// Monotonic time decides. Wall time is for display, and for ordering deaths across nodes.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;
using WallTime = std::chrono::sys_time<std::chrono::microseconds>;

// As Slurm prints elapsed time: "00:15:04" or "2-03:00:00".
std::string clock_text(Duration duration);

}  // namespace hangsight
