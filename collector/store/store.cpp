#include "store/store.h"

#include "store/incident_rows.h"
#include "store/run_rows.h"

namespace hangsight {
namespace {

std::vector<Incident> read_incidents(Db& db, const std::vector<IncidentId>& ids) {
  std::vector<Incident> incidents;
  incidents.reserve(ids.size());
  for (const IncidentId id : ids) incidents.push_back(read_incident(db, id).value());
  return incidents;
}

}  // namespace

Result<IncidentId> Store::save(const Incident& incident, const Snapshot* evidence) {
  Db& db = connection();
  IncidentId id = 0;
  const Result<> written = writing(db, [&] { id = write_incident(db, incident, evidence); });
  if (!written) return failure(written.error());
  return id;
}

Result<> Store::add_runs(const std::vector<Run>& runs) {
  Db& db = connection();
  return writing(db, [&] {
    for (const Run& run : runs) write_run(db, run);
  });
}

Result<std::vector<Incident>> Store::open_incidents() {
  Db& db = connection();
  return reading(db, [&] {
    return read_incidents(
        db, db.all<IncidentId>("SELECT id FROM incident WHERE state = 'open' ORDER BY detected, id"));
  });
}

Result<std::vector<Incident>> Store::incidents_of(std::uint32_t job_number) {
  Db& db = connection();
  return reading(db, [&] {
    return read_incidents(
        db,
        db.all<IncidentId>("SELECT id FROM incident WHERE job_number = ? ORDER BY detected, id", job_number));
  });
}

Result<std::vector<WallTime>> Store::actions_since(WallTime since) {
  Db& db = connection();
  return reading(db, [&] {
    return db.all<WallTime>(R"(SELECT coalesce(ended, detected) FROM incident
                               WHERE action <> 'none' AND coalesce(ended, detected) >= ? ORDER BY 1)",
                            since);
  });
}

Result<std::optional<std::string>> Store::recall(const std::string& name) {
  Db& db = connection();
  return reading(db, [&] { return db.first<std::string>("SELECT value FROM fact WHERE name = ?", name); });
}

Result<> Store::remember(const std::string& name, const std::string& value) {
  Db& db = connection();
  return writing(db, [&] { db.run("INSERT OR REPLACE INTO fact VALUES (?, ?)", name, value); });
}

}  // namespace hangsight
