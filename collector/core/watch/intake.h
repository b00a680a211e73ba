// Brings the detector's picture of nodes, jobs and worlds up to date.
#pragma once

#include "core/watch/state.h"

namespace hangsight {

void take_heartbeat(Watch& watch, Heartbeat heartbeat, Instant now);

// Its nodes count as silent until their agents are heard.
void take_open_incident(Watch& watch, Incident incident, Instant now, Orders& orders);

void take_job_facts(JobWatchState& job, JobRef key, const std::optional<Job>& facts);

}  // namespace hangsight
