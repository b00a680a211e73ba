#include "core/watch/intake.h"

#include <utility>

#include "core/host_list.h"

namespace hangsight {
namespace {

// What a node no longer reports has ended there.
void end_all_parts(JobWatchState& job, const std::string& node) {
  job.parts.erase(node);
  for (auto& [id, world] : job.worlds) {
    const auto part = world.parts.find(node);
    if (part == world.parts.end()) continue;
    WorldPulse& pulse = part->second;
    pulse.ended = true;
    pulse.live = {};
    pulse.quiet.reset();
    pulse.lulls.clear();
  }
}

void take_job_pulse(Watch& watch, const std::string& node, JobPulse pulse) {
  JobWatchState& job = watch.jobs[pulse.key];
  for (WorldPulse& part : std::exchange(pulse.worlds, {})) {
    if (job.label.empty() || part.script) job.label = part.label;
    job.had_steps |= !part.script;
    WorldState& world = job.worlds[part.id];
    world.parts[node] = std::move(part);
  }
  for (auto& [id, world] : job.worlds) {
    if (!world.ended_since && !pulse.ways_out.empty()) world.ways_out = pulse.ways_out;
  }
  job.parts[node] = std::move(pulse);
}

}  // namespace

void take_heartbeat(Watch& watch, Heartbeat heartbeat, Instant now) {
  NodeState& node = watch.nodes[heartbeat.node];
  for (const JobRef key : node.jobs) {
    if (const auto job = watch.jobs.find(key); job != watch.jobs.end())
      end_all_parts(job->second, heartbeat.node);
  }
  node = {.connected = true, .heard = now, .interval = heartbeat.interval};
  for (JobPulse& pulse : heartbeat.jobs) {
    node.jobs.insert(pulse.key);
    take_job_pulse(watch, heartbeat.node, std::move(pulse));
  }
}

void take_open_incident(Watch& watch, Incident incident, Instant now, Orders& orders) {
  const auto nodes = expand_hosts(incident.nodes);
  if (!nodes || nodes->empty()) return;
  const WorldRef ref{job_ref(incident.job.key, incident.job.uid), incident.world};
  JobWatchState& job = watch.jobs[ref.job];
  job.label = incident.job.label;
  WorldState& world = job.worlds[ref.world];
  for (const std::string& node : *nodes) {
    watch.nodes[node].jobs.insert(ref.job);
    world.parts[node] = {
        .id = ref.world, .label = job.label, .program = incident.program, .size = incident.size};
  }
  world.incident_seen = now - std::chrono::floor<Duration>(watch.wall - incident.detected);
  if (incident.intended != Action::none) {
    world.busy = Busy::acting;
    orders.emplace_back(order::Act{.ref = ref, .incident = incident, .resuming = true});
  }
  world.incident = std::move(incident);
}

void take_job_facts(JobWatchState& job, JobRef key, const std::optional<Job>& facts) {
  const bool this_run = facts && key.is_run_of(*facts);
  job.over = !this_run || (facts->state != JobState::running && facts->state != JobState::suspended);
  if (this_run) job.facts = facts;
}

}  // namespace hangsight
