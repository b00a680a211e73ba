#pragma once

#include <cstdint>
#include <string>

#include "core/incident.h"
#include "core/snapshot.h"

namespace hangsight {

// All that is shown of one incident.
struct Report {
  Incident incident;
  Snapshot snapshot;
  std::string recurrence;  // "Seen 3 times before, on other nodes each time: ..."; empty the first time
};

}  // namespace hangsight
