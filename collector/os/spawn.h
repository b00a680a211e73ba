#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "hangsight/result.h"

namespace hangsight {

// Standard input, output and error.
using Streams = std::array<int, 3>;

// Starts a program. In `environment`, NAME=VALUE overrides ours and NAME alone removes it.
// With `streams` it gets those descriptors alone, default signal handling and a process group of its own;
// without, it inherits all three as from a shell.
Result<pid_t> spawn(const std::vector<std::string>& arguments, const std::vector<std::string>& environment,
                    const std::optional<Streams>& streams);

}  // namespace hangsight
