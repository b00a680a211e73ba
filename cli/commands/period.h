// Times as sacct spells them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/clock.h"
#include "hangsight/result.h"

namespace hangsight {

// "now-2days", "today", "2026-12-01T08:00", "12/01/26-08:00" or "8:00 PM", in the local time zone.
Result<WallTime> parse_time(std::string_view text, WallTime now);

struct Period {
  std::optional<WallTime> since;
  std::optional<WallTime> until;
};

// From -S and -E, of which either may be empty.
Result<Period> parse_period(const std::string& start, const std::string& end, WallTime now);

// "from 2026-12-01T00:00:00"; empty for all of time.
std::string period_text(const Period& period);

}  // namespace hangsight
