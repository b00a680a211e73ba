#pragma once

#include "core/clock.h"

namespace hangsight {

inline Instant monotonic_now() { return std::chrono::floor<Duration>(std::chrono::steady_clock::now()); }

inline WallTime wall_now() {
  return std::chrono::floor<WallTime::duration>(std::chrono::system_clock::now());
}

}  // namespace hangsight
