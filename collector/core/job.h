// Jobs and steps, as Slurm and the plugin describe them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/clock.h"
#include "core/names.h"
#include "core/process.h"

namespace hangsight {

// A requeued job keeps its id, so the restart count is part of the key.
struct JobKey {
  std::uint32_t number = 0;  // Slurm's raw id; for a heterogeneous job, its leader's
  std::uint32_t restart = 0;
  auto operator<=>(const JobKey&) const = default;
};

// From the mildest to the harshest.
enum class Mode { off, report, automatic, requeue, cancel };
constexpr auto names(Mode) { return spelt("off", "report", "auto", "requeue", "cancel"); }

// What the user asked for. A silence of zero turns the limit off.
struct Choices {
  std::optional<Mode> mode;
  std::optional<Duration> timeout;
  std::optional<Duration> silence;
  // Slurm's --no-kill. slurmctld does not tell it, so this is where Job::no_kill must come from.
  std::optional<bool> no_kill;
  bool operator==(const Choices&) const = default;
};

enum class JobState {
  pending,
  running,
  suspended,       // or STOPPED
  ended,           // by itself, well or badly, for lack of memory too
  ended_by_slurm,  // cancelled, timed out, preempted or requeued; also while it is still COMPLETING
  node_failed,
  forgotten,  // Slurm no longer knows it
};
constexpr auto names(JobState) {
  return spelt("pending", "running", "suspended", "ended", "ended-by-slurm", "node-failed", "forgotten");
}

struct Job {
  JobKey key;
  std::string label;  // "8123", "8123_4" or "8123+1"
  std::string name;
  std::uint32_t uid = 0;
  std::string user;
  std::string account;
  std::string partition;
  std::string qos;
  JobState state = JobState::running;
  std::string nodes;  // in Slurm's range form, as are the next two
  std::string required_nodes;
  std::string excluded_nodes;
  std::uint32_t cpus = 0;
  WallTime started;
  std::optional<WallTime> ends;  // at its time limit
  bool batch = true;
  bool may_requeue = false;
  bool no_kill = false;
  std::string mail_to;  // empty unless it asked for mail
  std::string admin_comment;
  std::vector<std::string> limited_steps;  // the Step::id of each that has a time limit of its own
  bool operator==(const Job&) const = default;
};

struct Task {
  Rank number = 0;
  ProcessId process;
  std::optional<Death> death;
};

// One step on one node.
struct Step {
  JobKey job;
  std::string label;  // of the job; for a step across heterogeneous components, of the first
  std::string id;     // as scancel takes it, the same on all of its nodes: "8123.0", "8123_4.0", "8123.batch"
  bool script = false;  // the batch or interactive step
  std::uint32_t uid = 0;
  std::uint32_t gid = 0;
  Choices choices;
  ProcessId keeper;       // its slurmstepd
  std::int32_t size = 0;  // tasks on all nodes
  std::vector<Task> tasks;
  std::string output;  // the path of the batch script's output
  bool finished = false;
};

}  // namespace hangsight
