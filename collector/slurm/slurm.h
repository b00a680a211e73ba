#pragma once

#include <memory>

#include "core/controller.h"

namespace hangsight {

// Works through Slurm's own commands, whose interface outlasts that of libslurm.
std::unique_ptr<Controller> slurm_controller();

}  // namespace hangsight
