// One function for each topic. They run inside a read transaction.
#pragma once

#include "store/connection.h"
#include "store/questions.h"

namespace hangsight {

Result<Report> find_report(Db& db, const Viewer& viewer, const ShowQuestion& question);
Result<IncidentList> list_incidents(Db& db, const Viewer& viewer, const ListQuestion& question);
Result<NodeRanking> rank_nodes(Db& db, const Viewer& viewer, const NodesQuestion& question);
Result<FaultList> list_faults(Db& db, const Viewer& viewer, const SignaturesQuestion& question);
Result<Summary> summarise(Db& db, const Viewer& viewer, const SummaryQuestion& question);
Result<Metrics> measure(Db& db, const Viewer& viewer, const NodesQuestion& question);
Result<SqlAnswer> run_sql(Db& db, const Viewer& viewer, const SqlQuestion& question);

// One sentence on the other incidents with this one's signature, or nothing if the viewer can see none.
std::string recurrence_of(Db& db, const Viewer& viewer, const Incident& incident);

// The only user whose records the viewer may see; none for an admin.
inline std::optional<std::uint32_t> confined_to(const Viewer& viewer) {
  return viewer.admin ? std::nullopt : std::optional(viewer.uid);
}

}  // namespace hangsight
