#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/connection.h"

namespace hangsight {

// As Store::save, inside the caller's transaction. A new incident gets `new_id`, if that is given.
IncidentId write_incident(Db& db, const Incident& incident, const Snapshot* evidence,
                          std::optional<IncidentId> new_id = std::nullopt);

std::optional<Incident> read_incident(Db& db, IncidentId id);

// Only the fields that have a column, which are all that the public JSON needs. The incident must exist.
Incident read_outline(Db& db, IncidentId id);

void erase_incident(Db& db, IncidentId id);

// The names in a stored list of nodes. One that is no such list, as a host's odd name, stands for itself.
std::vector<std::string> hosts_in(const std::string& list);

}  // namespace hangsight
