// When to look at a world, and what to tell the diagnosis besides the nodes' evidence.
#pragma once

#include "core/watch/world_view.h"

namespace hangsight {

// One world in its surroundings, for the length of one event.
struct Scene {
  Watch& watch;
  WorldRef ref;
  JobWatchState& job;
  WorldState& world;
  Instant now;
  WorldView view = view_of(watch, world, now);
  Policy policy = policy_of(watch, job, view);
};

// A stall shorter than the timeout, but long enough to be recorded when the time limit comes.
Duration slack(Duration timeout);

bool time_limit_is_near(const Scene& scene);

// Whether the end of a world has reached us from all of its nodes, or has had the time to.
bool has_settled(const Scene& scene);

bool needs_job_facts(const Scene& scene);

// A look that is due, if any. The world is marked as having had it.
std::optional<Purpose> take_due_look(Scene& scene);

Look plan_look(const Scene& scene, Purpose purpose);

// After a look that could not be made, as when slurmctld is down.
void retry_look(Scene& scene);

// Sets when to look again, after a look that did not settle the matter.
void back_off(Scene& scene);

Duration second_look_delay(Duration timeout);

}  // namespace hangsight
