#pragma once

#include "core/finding.h"
#include "core/snapshot.h"

namespace hangsight {

// Names the cause of a stall or a failure. Kind::none means that there is no incident.
// A confirmed stall still needs a second look that agrees before anybody acts on it.
Finding diagnose(const Snapshot& snapshot);

}  // namespace hangsight
