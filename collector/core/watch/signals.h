// What an agent tells the server. Agents send ages and not times, so that no two clocks are compared and a
// server that restarts knows at once how long a job has been quiet.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/incident.h"
#include "core/snapshot.h"

namespace hangsight {

// A job can lie about its number and not about its user, so the user is part of the key. No step can then
// pass for one of another user's job.
struct JobRef {
  std::uint32_t number = 0;
  std::uint32_t restart = 0;
  std::uint32_t uid = 0;
  bool is_run_of(const Job& job) const { return job.key == key() && job.uid == uid; }
  JobKey key() const { return {number, restart}; }
  auto operator<=>(const JobRef&) const = default;
};

inline JobRef job_ref(JobKey key, std::uint32_t uid) { return {key.number, key.restart, uid}; }

struct WorldRef {
  JobRef job;
  std::string world;
  auto operator<=>(const WorldRef&) const = default;
};

// Ranks that last made progress at the same sample. That is an MPI operation for a rank with a probe page,
// and output or file I/O for any other.
struct Lull {
  RankSet ranks;
  Duration length{};
  bool in_mpi = false;          // in one blocking call, or polling, for all that time
  bool from_the_start = false;  // it is as old as the agent's watch, and may be older
};

struct Crowding {
  Rank rank = 0;
  std::uint64_t communicators = 0;
  std::uint64_t limit = 0;
};

// One world on one node.
struct WorldPulse {
  std::string id;
  std::string label;    // of its job
  std::string step;     // the Step::id, when the world is a step of its own
  bool script = false;  // what the batch script runs outside any launcher
  bool parallel = false;
  Choices choices;
  Program program;
  std::int32_t size = 0;
  RankSet ranks;
  RankSet live;
  std::int32_t probed = 0;        // ranks that have a probe page
  std::optional<Duration> quiet;  // none while it has no process here that is free to run
  bool computes = false;
  bool progressed = false;  // at some time since the agent began to watch
  std::vector<Lull> lulls;
  std::optional<Crowding> crowding;
  bool troubled = false;       // a rank has died other than by exit()
  bool finished_well = false;  // all have finalized, or have exited with status 0
  bool ended = false;
};

// One job on one node.
struct JobPulse {
  JobRef key;
  Duration unwritten{};      // since any output or file was written; zero unless a silence limit may apply
  bool script_busy = false;  // besides one launcher, something in the script works or sleeps on a timer
  std::int32_t sruns = 0;
  std::vector<std::string> steps;  // the live ones that an srun has started
  std::vector<std::string> ways_out;
  std::vector<WorldPulse> worlds;
};

struct Heartbeat {
  std::string node;
  Duration interval{};  // until the next one, while the node has jobs
  std::vector<JobPulse> jobs;
};

struct Summons {
  std::uint64_t serial = 0;
  WorldRef ref;
  Duration timeout{};
  std::int32_t samples = 1;
};

// One node's part of a snapshot.
struct Testimony {
  std::uint64_t serial = 0;
  Snapshot part;
};

// The notice for the top of a run that is yet to start.
struct Reminder {
  JobRef job;
  std::string line;
};

// What the spool keeps of a world that ended badly while the server could not be told.
struct Bequest {
  JobPulse job;  // with that world alone
  Snapshot part;
};

}  // namespace hangsight
