#pragma once

#include "core/watch/events.h"

namespace hangsight {

// Joins the nodes' parts, keeping equal stacks once. `job` is what Slurm says now.
Snapshot assemble(const Look& look, const Job& job, std::vector<Snapshot> parts);

}  // namespace hangsight
