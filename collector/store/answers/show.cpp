#include <fmt/core.h>

#include "store/answers/answers.h"
#include "store/incident_rows.h"
#include "store/snapshot_rows.h"

namespace hangsight {
namespace {

Result<IncidentId> latest_of_job(Db& db, const Viewer& viewer, const std::string& job) {
  const auto list = list_incidents(db, viewer, {.jobs = {job}, .limit = 1});
  if (!list) return failure(list.error());
  if (list->incidents.empty()) {
    return failure(
        fmt::format("job {:.80} has no incident that you may see; 'hangsight list' shows yours", job));
  }
  return list->incidents.front().id;
}

}  // namespace

Result<Report> find_report(Db& db, const Viewer& viewer, const ShowQuestion& question) {
  const Result<IncidentId> id = question.id ? *question.id : latest_of_job(db, viewer, question.job);
  if (!id) return failure(id.error());
  auto incident = read_incident(db, *id);
  // Another user's incident gets the same words as one that does not exist.
  if (!incident || (!viewer.admin && incident->job.uid != viewer.uid)) {
    return failure(
        fmt::format("incident {}: no such incident; 'hangsight list' shows those that you may see", *id));
  }
  Report report{.incident = *std::move(incident), .snapshot = read_snapshot(db, *id)};
  report.recurrence = recurrence_of(db, viewer, report.incident);
  return report;
}

}  // namespace hangsight
