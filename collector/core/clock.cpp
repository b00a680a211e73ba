#include "core/clock.h"

#include <fmt/core.h>

namespace hangsight {

std::string clock_text(Duration duration) {
  const auto seconds = duration / 1s;
  const auto days = duration / 24h;
  return fmt::format("{}{:02}:{:02}:{:02}", days > 0 ? fmt::format("{}-", days) : "", seconds / 3600 % 24,
                     seconds / 60 % 60, seconds % 60);
}

}  // namespace hangsight
