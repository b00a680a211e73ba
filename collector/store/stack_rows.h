#pragma once

#include <vector>

#include "store/connection.h"

namespace hangsight {

void write_stacks(Db& db, IncidentId incident, const std::vector<Stack>& stacks);
std::vector<Stack> read_stacks(Db& db, IncidentId incident);
// Stacks and frames that another incident has stay.
void erase_stacks(Db& db, IncidentId incident);

// Enters the functions of an incident's stored stacks into the index that `list` searches, or takes them out.
void index_functions(Db& db, IncidentId incident, WallTime detected);
void unindex_functions(Db& db, IncidentId incident, WallTime detected);

}  // namespace hangsight
