#pragma once

#include "store/connection.h"

namespace hangsight {

void write_snapshot(Db& db, IncidentId incident, const Snapshot& snapshot, const RankSet& culprits);
// An empty one, if the incident has no evidence.
Snapshot read_snapshot(Db& db, IncidentId incident);
void erase_snapshot(Db& db, IncidentId incident);

void mark_culprits(Db& db, IncidentId incident, const RankSet& culprits);

}  // namespace hangsight
