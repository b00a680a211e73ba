// The steps that the plugin has recorded on this node.
#pragma once

#include <string>
#include <string_view>

#include "core/job.h"
#include "hangsight/result.h"

namespace hangsight {

// The folder that holds one file for each step, renamed into place at each change. A name that starts with a
// dot is a draft. The agent removes a file when it has done with it.
std::string steps_folder(const std::string& run_dir);

Result<Step> parse_step_file(std::string_view contents);

}  // namespace hangsight
