// What the detector is told, and what it asks for in return.
#pragma once

#include <map>
#include <memory>
#include <variant>

#include "core/controller.h"
#include "core/watch/signals.h"

namespace hangsight {

enum class Purpose { stall, silence, failure, time_limit };

// Gather the evidence about one world, and diagnose it.
struct Look {
  WorldRef ref;
  Purpose purpose = Purpose::stall;
  std::string label;
  std::string step;
  std::vector<std::string> nodes;  // to summon
  Snapshot frame;                  // all that does not come from those nodes
  bool unmarked_deaths_count = true;
};

struct Verdict {
  Job job;  // as Slurm describes it now
  Finding finding;
  std::shared_ptr<const Snapshot> evidence;  // none if the job is not that of the processes' user
  std::vector<Incident> earlier;             // those of this job, in any of its runs
};

namespace event {

struct Heard {
  Heartbeat heartbeat;
};
struct Disconnected {
  std::string node;
};
struct Tick {
  WallTime wall;
};
// An incident that was open when the server last stopped.
struct Restored {
  Incident incident;
};
struct JobRead {
  JobRef key;
  Result<std::optional<Job>> job;
};
struct HealthRead {
  std::map<std::string, NodeHealth> nodes;
};
struct Looked {
  WorldRef ref;
  Result<Verdict> verdict;
};
struct Saved {
  WorldRef ref;
  Result<IncidentId> id;
};
struct Acted {
  WorldRef ref;
  Action done = Action::none;
  std::string reason;  // if that is not what was intended
};

}  // namespace event

using Event = std::variant<event::Heard, event::Disconnected, event::Tick, event::Restored, event::JobRead,
                           event::HealthRead, event::Looked, event::Saved, event::Acted>;

namespace order {

struct ReadJob {
  JobRef key;
  std::string label;
};
struct ReadHealth {
  std::vector<std::string> nodes;
};
struct Save {
  WorldRef ref;
  Incident incident;
  std::shared_ptr<const Snapshot> evidence;
};
// Carry out Incident::intended.
struct Act {
  WorldRef ref;
  Incident incident;
  std::string step;
  std::vector<std::string> nodes;
  // A server died after it had committed the intent. Finish what it began, and begin nothing.
  bool resuming = false;
};
struct Tell {
  Incident incident;
};
struct WarnOfCrowding {
  JobRef job;
  std::string label;
  Crowding crowding;
};
// The agents may forget a world that has ended.
struct Release {
  WorldRef ref;
  std::vector<std::string> nodes;
  std::optional<Run> run;
};

}  // namespace order

using Order = std::variant<order::ReadJob, order::ReadHealth, Look, order::Save, order::Act, order::Tell,
                           order::WarnOfCrowding, order::Release>;
using Orders = std::vector<Order>;

}  // namespace hangsight
