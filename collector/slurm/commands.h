// Running Slurm's commands, so that their output does not depend on who started us.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hangsight/result.h"

namespace hangsight::slurm {

// Times are printed as seconds since the epoch.
Result<std::string> ask(std::vector<std::string> arguments);

// For a command whose output does not matter.
Result<> order(std::vector<std::string> arguments);

// Whether a command failed because the job or step is not, or is no longer, there.
bool says_no_such_job(std::string_view error);

using Row = std::vector<std::string>;

// The named fields from squeue or sinfo, in full, whatever they hold. What Slurm prints for "none" is empty.
Result<std::vector<Row>> ask_table(std::vector<std::string> arguments,
                                   std::span<const std::string_view> fields);

}  // namespace hangsight::slurm
