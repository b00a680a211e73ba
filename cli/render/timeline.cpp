#include "render/timeline.h"

#include <fmt/core.h>

#include <algorithm>

#include "render/phrases.h"

namespace hangsight {

std::vector<Moment> timeline_of(const Report& report) {
  const Incident& incident = report.incident;
  std::vector<Moment> moments;
  if (incident.job.started != WallTime{}) moments.push_back({incident.job.started, "Job started"});
  const bool stalled = incident.finding.kind != Kind::none && incident.trigger != Trigger::failure;
  if (const WallTime since = incident.detected - incident.quiet; stalled && incident.quiet >= 1s) {
    moments.push_back({std::max(since, incident.job.started), "Last progress", true});
  }
  const Process* first_dead = nullptr;
  for (const Process& process : report.snapshot.processes) {
    if (!process.principal || !process.death || !incident.finding.culprits.contains(process.rank)) continue;
    if (first_dead == nullptr || process.death->at < first_dead->death->at) first_dead = &process;
  }
  if (first_dead != nullptr) {
    moments.push_back(
        {first_dead->death->at, fmt::format("Rank {} {}", first_dead->rank, death_text(*first_dead)), true});
  }
  moments.push_back({incident.detected, "Evidence captured"});
  if (incident.ended && stalled) {
    const std::string_view subject = incident.action == Action::none ? "Incident" : "Job";
    moments.push_back({*incident.ended, fmt::format("{} {}", subject, fate_of(incident))});
  }
  if (incident.job.ends) moments.push_back({*incident.job.ends, "Time limit"});
  std::ranges::sort(moments, {}, &Moment::time);
  return moments;
}

}  // namespace hangsight
