#pragma once

#include "agent/worlds.h"
#include "core/watch/signals.h"

namespace hangsight {

// The job's entry in the heartbeat.
JobPulse pulse_of(const Census& census, WallTime now);

}  // namespace hangsight
