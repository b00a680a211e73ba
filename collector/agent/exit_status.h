#pragma once

#include <cstdint>
#include <optional>

#include "core/process.h"

namespace hangsight {

// The wait status of a dead process that is not our child. Before Linux 6.15 it can be read only until the
// parent has reaped the process.
std::optional<std::int32_t> exit_status_of(const ProcessId& id, int pidfd);

}  // namespace hangsight
