#pragma once

#include <optional>
#include <string>

#include "core/job.h"
#include "hangsight/result.h"

namespace hangsight::slurm {

// For a heterogeneous job, the nodes, CPUs and steps are those of all its components, since they end
// together.
Result<std::optional<Job>> query_job(const std::string& label);

}  // namespace hangsight::slurm
