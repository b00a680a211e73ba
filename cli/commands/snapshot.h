#pragma once

#include "core/watch/live.h"
#include "session.h"

namespace hangsight {

Result<int> snapshot(const Session& session, const SnapshotQuestion& question, bool json);

}  // namespace hangsight
