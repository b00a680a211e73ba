// The conventions of all that the CLI prints.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/clock.h"
#include "hangsight/result.h"

namespace hangsight {

// One line that a terminal only shows: control characters and bytes that are not UTF-8 become escapes such as
// \x1b.
std::string tame(std::string_view text);

// The characters in tamed text.
std::size_t columns_of(std::string_view text);

// Tamed text in at most `columns` characters, of which the last three are dots if it had to be cut.
std::string cut_to(std::string_view text, std::size_t columns);

// Only when standard output is a terminal that can show it, and NO_COLOR is not set.
bool use_colour();

// None unless standard output is a terminal.
std::optional<std::size_t> terminal_width();

// Writes to standard output. A reader that has gone, as `head` does, is no error.
Result<> print_text(std::string_view text);

// The same, but through $PAGER or less when standard output is a terminal that the text does not fit.
Result<> page_text(std::string_view text);

// In the local time zone, as Slurm prints it: "2026-12-25T03:12:40".
std::string local_time_text(WallTime time);

}  // namespace hangsight
