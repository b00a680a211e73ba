// What the CLI asks a running server, besides history.
#pragma once

#include <string_view>

#include "core/policy.h"
#include "core/watch/signals.h"

namespace hangsight {

namespace topic {
// Between agent and server.
inline constexpr char heartbeat[] = "heartbeat";  // Heartbeat
inline constexpr char summons[] = "summons";      // Summons
inline constexpr char testimony[] = "testimony";  // Testimony
inline constexpr char release[] = "release";      // WorldRef
inline constexpr char end_world[] = "end-world";  // WorldRef
inline constexpr char reminder[] = "reminder";    // Reminder
// From the CLI.
inline constexpr char status[] = "status";      // gives ServerStatus
inline constexpr char pause[] = "pause";        // gives ServerStatus
inline constexpr char resume[] = "resume";      // gives ServerStatus
inline constexpr char jobs[] = "jobs";          // gives WatchedWorlds
inline constexpr char snapshot[] = "snapshot";  // SnapshotQuestion, gives SnapshotAnswer
// To the CLI.
inline constexpr char answer[] = "answer";
inline constexpr char error[] = "error";  // one line of text

constexpr bool is_live(std::string_view name) {
  return name == status || name == pause || name == resume || name == jobs || name == snapshot;
}
}  // namespace topic

struct ServerStatus {
  std::string version;
  std::string agents;         // nodes, in Slurm's range form
  std::string silent_agents;  // that were heard before
  std::uint64_t jobs = 0;
  std::uint64_t open_incidents = 0;
  bool paused = false;
  std::string database_error;  // of the last write
};

struct WatchedWorld {
  std::string job;
  std::uint32_t uid = 0;
  std::string world;
  std::string program;
  std::string nodes;
  std::int32_t ranks = 0;
  std::int32_t probed = 0;
  std::optional<Duration> quiet;  // none while it is stopped
  Policy policy;
  std::optional<IncidentId> incident;
};

struct WatchedWorlds {
  std::vector<WatchedWorld> worlds;
};

struct SnapshotQuestion {
  std::string job;
  std::int32_t samples = 1;
};

struct SnapshotAnswer {
  IncidentId id = 0;
};

inline constexpr std::int32_t most_samples = 20;

}  // namespace hangsight
