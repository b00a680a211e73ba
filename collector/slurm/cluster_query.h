#pragma once

#include "core/controller.h"

namespace hangsight::slurm {

Result<ClusterFacts> query_cluster();

// A node that Slurm does not know is left out.
Result<std::map<std::string, NodeHealth>> query_health(const std::vector<std::string>& nodes);

}  // namespace hangsight::slurm
