#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/finding.h"
#include "core/job.h"

namespace hangsight {

using IncidentId = std::int64_t;

enum class Trigger { stall, silence, failure, time_limit, manual };
constexpr auto names(Trigger) { return spelt("stall", "silence", "failure", "time-limit", "manual"); }

enum class Action { none, requeue, cancel, cancel_step };
constexpr auto names(Action) { return spelt("none", "requeue", "cancel", "cancel-step"); }

enum class IncidentState { open, recovered, closed };
constexpr auto names(IncidentState) { return spelt("open", "recovered", "closed"); }

// What a world runs.
struct Program {
  std::string executable;
  std::string build_id;
  std::string mpi;  // "Open MPI 4.1.4"
  std::string launcher;
  bool operator==(const Program&) const = default;
};

struct Incident {
  IncidentId id = 0;  // given by the store
  std::string key;    // names the stall, so that saving it twice makes one incident
  Job job;
  std::string world;
  std::int32_t size = 0;
  std::string nodes;  // of the world, in Slurm's range form
  Program program;
  Trigger trigger = Trigger::stall;
  IncidentState state = IncidentState::open;
  Finding finding;
  WallTime detected;
  std::optional<WallTime> ended;
  Duration quiet{};
  // Committed before anything is done, so that a server which dies in between can finish the work.
  Action intended = Action::none;
  Action action = Action::none;      // what was done
  Action would_have = Action::none;  // what `auto` would have done, where we only reported
  std::string reason;                // why that was done, or nothing: "it has used its 2 requeues"
  double core_hours_lost = 0;
  double core_hours_saved = 0;
  bool operator==(const Incident&) const = default;
};

// A world that was watched to its end, with or without an incident. The history weighs blame against these.
struct Run {
  JobKey job;
  std::string world;
  std::uint32_t uid = 0;
  std::string nodes;
  Program program;
  WallTime ended;
  bool operator==(const Run&) const = default;
};

}  // namespace hangsight
