// What the kernel shows of a job's process, joined with what its probe knows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/clock.h"
#include "core/mpi_state.h"

namespace hangsight {

using Pid = std::int32_t;

// Pids are reused, so the start time (field 22 of /proc/PID/stat) is part of a process's name.
struct ProcessId {
  Pid pid = 0;
  std::uint64_t start_ticks = 0;
  auto operator<=>(const ProcessId&) const = default;
};

enum class Activity {
  running,
  timed,     // any sleep, poll or futex wait that has a timeout
  futex,     // a futex wait with no timeout
  io,        // a read, write, open or file lock, or any sleep in state D on a file
  child,     // waits for a child process
  endless,   // any other sleep with no timeout: poll, pause, accept
  disk,      // state D for another reason
  stopped,   // by a signal
  debugged,  // held by a tracer
  unknown,
};
constexpr auto names(Activity) {
  return spelt("running", "timed", "futex", "io", "child", "endless", "disk", "stopped", "debugged",
               "unknown");
}

struct BlockedFile {
  std::optional<std::int32_t> descriptor;
  std::string path;         // or "pipe:[123]", "socket:[123]"
  std::string mount;        // "/scratch (nfs4 from fs1:/export)"
  std::string lock_holder;  // "pid 991 (rsync)"
  std::optional<Pid> lock_holder_pid;
  bool operator==(const BlockedFile&) const = default;
};

struct Thread {
  Tid id = 0;
  std::string name;
  // A thread whose activity differs between samples is `running`.
  Activity activity = Activity::unknown;
  std::string system_call;
  std::string wait_channel;
  std::optional<Duration> sleep_length;  // as asked for, when `timed`
  std::optional<BlockedFile> file;
  std::optional<Tid> awaited_thread;  // the owner of the mutex that it wants, or the thread that it joins
  bool shared_futex = false;          // the futex is in shared memory, so another process can wake it
  std::vector<StackId> samples;       // a moment apart
  std::optional<StackId> python;
  bool operator==(const Thread&) const = default;
};

// Whether data has reached the process within the last Timeout, over TCP, RDMA or shared memory.
enum class Traffic { still, moving, unknown };
constexpr auto names(Traffic) { return spelt("still", "moving", "unknown"); }

struct Death {
  WallTime at;                         // when its node noticed
  std::optional<std::int32_t> status;  // as from wait(); not always known under mpirun
  bool out_of_memory = false;          // its node's OOM killer struck at about that time
  bool operator==(const Death&) const = default;
};

struct Process {
  std::string node;
  Pid pid = 0;
  Rank rank = 0;
  // One process stands for each rank: the one that uses MPI, or else the task. Its wrapper scripts and
  // children carry the same rank and are not principal.
  bool principal = true;
  std::string executable;
  std::string build_id;
  std::vector<Thread> threads;  // the main thread first; none once it is dead
  std::optional<MpiState> mpi;  // none without a probe, and before MPI_Init
  bool probe_loaded = false;    // the probe is mapped, so MPI_Init would have been seen in a known MPI
  std::string mpi_module;       // the path of a mapped MPI library
  bool has_gpu = false;
  bool catches_alarm = false;
  std::optional<Pid> tracer;
  Traffic traffic = Traffic::unknown;
  std::uint64_t retransmissions = 0;       // of unacknowledged TCP data
  std::vector<std::string> failing_peers;  // the addresses that those go to
  Duration mpi_quiet{};                    // since it last completed an MPI operation
  Duration io_quiet{};                     // since its last output or file I/O
  bool computes = false;                   // it has used a real share of a CPU of late
  std::optional<Death> death;
  bool operator==(const Process&) const = default;
};

}  // namespace hangsight
