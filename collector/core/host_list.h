// Slurm's range form for node names. libslurm has the same, but the CLI builds without Slurm.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "hangsight/result.h"

namespace hangsight {

inline constexpr std::size_t most_hosts = 200'000;

// "n[01-03],gpu[1-2]-ib" gives five names.
Result<std::vector<std::string>> expand_hosts(std::string_view list);

// Sorts, drops repeats, and folds the last number of each name into ranges.
std::string fold_hosts(const std::vector<std::string>& hosts);

}  // namespace hangsight
