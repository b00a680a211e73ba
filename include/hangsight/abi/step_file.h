// What the SPANK plugin records of one step on one node, for the agent: a StepHeader, its TaskRecords, and
// the path of the output. The file never leaves its node, so numbers are in that node's byte order.
//
// Running steps keep an old plugin through an upgrade. So fields are only ever added, at the end of a struct,
// and a reader goes by the sizes in the header. The version changes only if that is not enough.
#pragma once

#include <array>
#include <cstdint>

namespace hangsight::abi {

// Within RunDir. A file there is named JOB.STEP.PID, after its slurmstepd. A name that starts with a dot is
// none.
inline constexpr char steps_folder_name[] = "steps";

inline constexpr std::uint32_t step_file_magic = 0x50455453;  // "STEP"
inline constexpr std::uint32_t step_file_version = 1;

inline constexpr std::uint32_t most_node_tasks = 65'536;
inline constexpr std::uint32_t most_step_tasks = 1 << 24;

// In the order of StepChoices::mode.
inline constexpr std::array<const char*, 5> mode_names{"off", "report", "auto", "requeue", "cancel"};
inline constexpr std::int64_t mode_off = 0;
inline constexpr std::int64_t not_chosen = -1;

struct StepChoices {
  std::int64_t mode = not_chosen;
  std::int64_t timeout_seconds = not_chosen;
  std::int64_t silence_seconds = not_chosen;  // zero is off
  std::int64_t no_kill = 0;                   // 1 with Slurm's --no-kill
};

// StepHeader::flags
inline constexpr std::uint32_t step_is_script = 1;
inline constexpr std::uint32_t step_has_finished = 2;

using StepName = std::array<char, 48>;  // ends with a NUL

struct StepHeader {
  std::uint32_t magic = step_file_magic;
  std::uint32_t version = step_file_version;
  std::uint32_t header_bytes = sizeof(StepHeader);
  std::uint32_t task_bytes = 0;  // of each record
  std::uint32_t task_count = 0;
  std::uint32_t output_bytes = 0;

  std::uint32_t flags = 0;
  std::uint32_t job = 0;  // for a heterogeneous job, its leader
  std::uint32_t restart = 0;
  std::uint32_t uid = 0;
  std::uint32_t gid = 0;
  std::uint32_t size = 0;        // tasks on all nodes, in all parts
  std::uint32_t first_task = 0;  // to be added to each TaskRecord::number
  std::int32_t keeper_pid = 0;
  std::uint64_t keeper_start_ticks = 0;
  StepChoices choices;
  StepName label{};
  StepName id{};
};

struct TaskRecord {
  std::uint32_t number = 0;
  std::int32_t pid = 0;
  std::uint64_t start_ticks = 0;
  std::int64_t ended_at = 0;  // microseconds since the epoch, or zero while it runs
  std::int32_t status = 0;    // as from wait()
  std::uint32_t unused = 0;
};

// The sizes in the first release, and so the least that a reader meets.
inline constexpr std::uint32_t least_header_bytes = 192;
inline constexpr std::uint32_t least_task_bytes = 32;
static_assert(sizeof(StepHeader) >= least_header_bytes && sizeof(TaskRecord) >= least_task_bytes);

}  // namespace hangsight::abi
