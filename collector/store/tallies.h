// Running totals, from which the questions about all of the history are answered.
#pragma once

#include <cstdint>

#include "store/connection.h"

namespace hangsight {

enum class Change { removed = -1, added = 1 };

void tally(Db& db, const Incident& incident, Change change);
void tally(Db& db, const Run& run, Change change);

// Whole days since 1970, in UTC.
inline std::int64_t day_of(WallTime time) {
  return std::chrono::floor<std::chrono::days>(time).time_since_epoch().count();
}

// A snapshot that somebody asked for, or a stall that ended by itself, is nobody's fault.
inline bool is_fault(const Incident& incident) {
  return incident.trigger != Trigger::manual && incident.state != IncidentState::recovered;
}

// The other kinds lie in a program's logic, wherever it runs.
constexpr bool node_could_cause(Kind kind) {
  return machine_may_be_at_fault(kind) || kind == Kind::crash || kind == Kind::mpi_error ||
         kind == Kind::io_blocked || kind == Kind::straggler || kind == Kind::startup;
}

}  // namespace hangsight
