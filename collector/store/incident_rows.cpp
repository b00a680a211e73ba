#include "store/incident_rows.h"

#include <fmt/core.h>

#include "core/host_list.h"
#include "core/text.h"
#include "store/layout.h"
#include "store/snapshot_rows.h"
#include "store/stack_rows.h"
#include "store/tallies.h"

namespace hangsight {
namespace {

const Layout<Incident> layout{{
    HANGSIGHT_COLUMN("id", id),
    HANGSIGHT_COLUMN("key", key),
    HANGSIGHT_COLUMN("job_number", job.key.number),
    HANGSIGHT_COLUMN("restart", job.key.restart),
    HANGSIGHT_COLUMN("job", job.label),
    HANGSIGHT_COLUMN("name", job.name),
    HANGSIGHT_COLUMN("uid", job.uid),
    HANGSIGHT_COLUMN("user", job.user),
    HANGSIGHT_COLUMN("account", job.account),
    HANGSIGHT_COLUMN("partition", job.partition),
    HANGSIGHT_COLUMN("qos", job.qos),
    HANGSIGHT_COLUMN("world", world),
    HANGSIGHT_COLUMN("size", size),
    HANGSIGHT_COLUMN("nodes", nodes),
    HANGSIGHT_COLUMN("executable", program.executable),
    HANGSIGHT_COLUMN("mpi", program.mpi),
    HANGSIGHT_COLUMN("trigger", trigger),
    HANGSIGHT_COLUMN("state", state),
    HANGSIGHT_COLUMN("kind", finding.kind),
    HANGSIGHT_COLUMN("certainty", finding.certainty),
    HANGSIGHT_COLUMN("culprit_ranks", finding.culprits),
    HANGSIGHT_COLUMN("signature", finding.signature),
    HANGSIGHT_COLUMN("summary", finding.summary),
    HANGSIGHT_COLUMN("detected", detected),
    HANGSIGHT_COLUMN("ended", ended),
    HANGSIGHT_COLUMN("quiet_ms", quiet),
    HANGSIGHT_COLUMN("action", action),
    HANGSIGHT_COLUMN("would_have", would_have),
    HANGSIGHT_COLUMN("reason", reason),
    HANGSIGHT_COLUMN("core_hours_lost", core_hours_lost),
    HANGSIGHT_COLUMN("core_hours_saved", core_hours_saved),
}};

void write_nodes(Db& db, const Incident& incident) {
  std::map<std::string, bool> culprit;
  for (const std::string& node : hosts_in(incident.nodes)) culprit[node] = false;
  for (const std::string& node : incident.finding.culprit_nodes) culprit[node] = true;
  for (const auto& [node, blamed] : culprit) {
    db.run("INSERT INTO incident_node VALUES (?, ?, ?, ?)", node, incident.detected, incident.id, blamed);
  }
}

// Removes all of an incident but its evidence.
void withdraw(Db& db, IncidentId id) {
  const Incident stored = read_outline(db, id);
  tally(db, stored, Change::removed);
  unindex_functions(db, id, stored.detected);
  db.run("DELETE FROM incident_node WHERE incident = ?", id);
  db.run("DELETE FROM incident WHERE id = ?", id);
}

IncidentId unused_id(Db& db) {
  return db.first<IncidentId>("SELECT seq FROM sqlite_sequence WHERE name = 'incident'").value_or(0) + 1;
}

}  // namespace

IncidentId write_incident(Db& db, const Incident& incident, const Snapshot* evidence,
                          std::optional<IncidentId> new_id) {
  const auto known = db.first<IncidentId>("SELECT id FROM incident WHERE key = ?", incident.key);
  Incident numbered = incident;
  const IncidentId id = numbered.id = known.value_or(new_id.value_or(unused_id(db)));
  if (known) withdraw(db, id);
  Inserter(db, "incident")
      .add(layout.values(std::move(numbered),
                         {{"program", to_sql(base_name(incident.program.executable))},
                          {"culprit_nodes", fold_hosts(incident.finding.culprit_nodes)}}));
  if (evidence != nullptr) {
    if (known) erase_snapshot(db, id);
    write_snapshot(db, id, *evidence, incident.finding.culprits);
  } else {
    mark_culprits(db, id, incident.finding.culprits);
  }
  // What is derived comes from the stored row, so that withdrawing it undoes exactly this.
  const Incident stored = read_outline(db, id);
  write_nodes(db, stored);
  index_functions(db, id, stored.detected);
  tally(db, stored, Change::added);
  return id;
}

std::optional<Incident> read_incident(Db& db, IncidentId id) {
  static const std::string sql = fmt::format("SELECT {} FROM incident WHERE id = ?", layout.selection());
  Rows row = db.query(sql, id);
  if (!row.next()) return std::nullopt;
  return layout.read(row);
}

Incident read_outline(Db& db, IncidentId id) {
  static const std::string sql =
      fmt::format("SELECT {}, culprit_nodes FROM incident WHERE id = ?", layout.column_names());
  Rows row = db.query(sql, id);
  if (!row.next()) throw Damage("an incident is missing");
  Incident incident = layout.read_columns(row);
  incident.finding.culprit_nodes = hosts_in(row.take<std::string>());
  return incident;
}

void erase_incident(Db& db, IncidentId id) {
  withdraw(db, id);
  erase_snapshot(db, id);
}

std::vector<std::string> hosts_in(const std::string& list) {
  return expand_hosts(list).value_or(std::vector{list});
}

}  // namespace hangsight
