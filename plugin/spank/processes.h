// What the plugin reads from /proc.
#pragma once

#include <sys/types.h>

#include <bitset>

#include "text.h"

namespace hangsight::spank {

// Zero if there is no such process.
std::uint64_t start_ticks(pid_t pid);

// The variable's value in the nearest ancestor that was started with it; empty if none was.
Text ancestors_variable(std::string_view name);

// slurmstepd has about a dozen.
using Descriptors = std::bitset<64>;

Descriptors open_descriptors();

// The path of the first file that this process has opened for writing since `before`. It touches no file, so
// a mount that hangs cannot hold it up.
Text first_file_opened_since(const Descriptors& before);

}  // namespace hangsight::spank
