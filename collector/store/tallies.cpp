#include "store/tallies.h"

#include "core/text.h"
#include "store/incident_rows.h"

namespace hangsight {
namespace {

void tally_day(Db& db, const Incident& incident, int step) {
  const std::int64_t day = day_of(incident.detected);
  // Each facet is named as its column of the incident table.
  const std::initializer_list<std::pair<std::string_view, std::string_view>> facets{
      {"kind", name_of(incident.finding.kind)},
      {"action", name_of(incident.action)},
      {"user", incident.job.user},
      {"account", incident.job.account},
      {"partition", incident.job.partition},
      {"program", base_name(incident.program.executable)},
      {"mpi", incident.program.mpi}};
  for (const auto& [facet, value] : facets) {
    db.run(R"(INSERT INTO day_tally VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (facet, value, day)
              DO UPDATE SET incidents = incidents + ?4, lost = max(0, lost + ?5), saved = max(0, saved + ?6))",
           facet, value, day, step, step * incident.core_hours_lost, step * incident.core_hours_saved);
    if (step > 0) continue;
    db.run("DELETE FROM day_tally WHERE facet = ? AND value = ? AND day = ? AND incidents = 0", facet, value,
           day);
  }
}

void tally_node(Db& db, const std::string& node, WallTime time, int runs, int blamed) {
  db.run(R"(INSERT INTO node_tally VALUES (?1, ?2, ?3, ?4) ON CONFLICT (node, day)
            DO UPDATE SET runs = runs + ?3, blamed = blamed + ?4)",
         node, day_of(time), runs, blamed);
  if (runs + blamed > 0) return;
  db.run("DELETE FROM node_tally WHERE node = ? AND day = ? AND runs = 0 AND blamed = 0", node, day_of(time));
}

void tally_blame(Db& db, const Incident& incident, int step) {
  const Finding& finding = incident.finding;
  for (const std::string& node : finding.culprit_nodes) {
    tally_node(db, node, incident.detected, 0, step);
    if (step < 0) {
      db.run("DELETE FROM node_blame WHERE node = ? AND uid = ? AND incident = ?", node, incident.job.uid,
             incident.id);
    } else if (node_could_cause(finding.kind)) {
      db.run("INSERT OR IGNORE INTO node_blame VALUES (?, ?, ?, ?, ?, ?, ?)", node, incident.job.uid,
             incident.id, incident.detected, finding.kind, base_name(incident.program.executable),
             finding.culprit_nodes.size());
    }
  }
}

void tally_fault(Db& db, const Incident& incident, int step) {
  const std::string& signature = incident.finding.signature;
  if (signature.empty()) return;
  db.run(R"(INSERT INTO fault_tally VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (signature, uid, program, mpi)
            DO UPDATE SET incidents = incidents + ?5)",
         signature, incident.job.uid, base_name(incident.program.executable), incident.program.mpi, step);
  if (step > 0) return;
  db.run("DELETE FROM fault_tally WHERE signature = ? AND uid = ? AND incidents = 0", signature,
         incident.job.uid);
}

}  // namespace

void tally(Db& db, const Incident& incident, Change change) {
  const int step = static_cast<int>(change);
  if (incident.trigger != Trigger::manual) tally_day(db, incident, step);
  if (!is_fault(incident)) return;
  tally_blame(db, incident, step);
  tally_fault(db, incident, step);
}

void tally(Db& db, const Run& run, Change change) {
  const int step = static_cast<int>(change);
  for (const std::string& node : hosts_in(run.nodes)) tally_node(db, node, run.ended, step, 0);
  const std::string_view program = base_name(run.program.executable);
  db.run(R"(INSERT INTO run_tally VALUES (?1, ?2, ?3, ?4) ON CONFLICT (program, mpi, uid)
            DO UPDATE SET runs = runs + ?4)",
         program, run.program.mpi, run.uid, step);
  if (step > 0) return;
  db.run("DELETE FROM run_tally WHERE program = ? AND mpi = ? AND uid = ? AND runs = 0", program,
         run.program.mpi, run.uid);
}

}  // namespace hangsight
