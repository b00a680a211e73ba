#pragma once

#include "core/watch/state.h"

namespace hangsight {

// Takes in one event. Each ReadJob, ReadHealth, Look, Save and Act must in time be answered by its event.
Orders advance(Watch& watch, Event event, Instant now);

}  // namespace hangsight
