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

// Slurm vouches for Step::uid and Step::gid. The label, the id, the restart count and a heterogeneous job's
// number reach other nodes only through the job's environment. So a step belongs to a job only if the
// controller gives the same uid and JobKey::number for its label.
Result<Step> parse_step_file(std::string_view contents);

}  // namespace hangsight
