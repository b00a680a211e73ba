// All that the detector remembers.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "core/settings.h"
#include "core/watch/events.h"

namespace hangsight {

struct NodeState {
  bool connected = false;
  Instant heard;
  Duration interval{};
  NodeHealth health = NodeHealth::responding;  // asked of Slurm only while the agent is silent
  std::set<JobRef> jobs;
};

// What two looks must have in common before a stall is confirmed.
struct Impression {
  Kind kind = Kind::none;
  RankSet culprits;
  std::uint64_t progress = 0;
  bool operator==(const Impression&) const = default;
};

// A world does one thing at a time, which is what puts evidence before action.
enum class Busy { no, looking, saving, acting };

struct WorldState {
  std::map<std::string, WorldPulse> parts;  // by node
  std::vector<std::string> ways_out;        // the job's, as last seen while this world lived
  Busy busy = Busy::no;

  Purpose purpose = Purpose::stall;  // of the latest look
  Instant looked;                    // when that began
  Instant next_look;
  std::optional<Instant> retry;  // after a look that could not be made
  Duration backoff{};
  std::optional<Impression> unconfirmed;
  bool looked_at_standstill = false;
  bool looked_at_silence = false;
  bool looked_at_time_limit = false;
  std::optional<Instant> troubled_since;
  std::optional<Instant> ended_since;
  bool looked_at_trouble = false;
  bool looked_at_end = false;
  bool warned = false;
  bool acted = false;

  std::optional<Incident> incident;
  Instant incident_seen;  // when the look began that last bore it out
  std::shared_ptr<const Snapshot> unsaved_evidence;
  bool unsaved = false;
  bool untold = false;
  bool act_when_saved = false;
  Instant next_save;
};

inline bool has_open_incident(const WorldState& world) {
  return world.incident && world.incident->state == IncidentState::open;
}

struct JobWatchState {
  std::string label;
  std::map<std::string, JobPulse> parts;  // by node, without their worlds
  std::map<std::string, WorldState> worlds;
  std::optional<Job> facts;
  std::optional<Instant> facts_asked;
  bool reading = false;
  bool over = false;  // Slurm says that this run has ended
  bool acted = false;
  bool had_steps = false;
};

struct Watch {
  Settings settings;
  Duration slurmd_timeout = 300s;
  Duration settling_time = 8s;  // for the agents of an ended world to dial again and report
  bool paused = false;
  std::deque<Instant> actions;  // recent ones, for the brake

  WallTime wall;  // at the last tick
  std::map<std::string, NodeState> nodes;
  std::map<JobRef, JobWatchState> jobs;
  Instant next_health;
  bool reading_health = false;
};

}  // namespace hangsight
