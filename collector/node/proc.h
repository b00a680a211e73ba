// Cheap facts about a process, from /proc. None of these reads touches a file system that the job uses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/process.h"
#include "os/descriptor.h"

namespace hangsight {

struct ProcStat {
  Pid parent = 0;
  std::uint64_t start_ticks = 0;
  bool running = false;
  bool stopped = false;             // by a signal
  Duration cpu{};                   // with that of the children that it has reaped
  std::uint64_t reaped_faults = 0;  // changes whenever it reaps a child
};

// Nothing for a process that is gone or is a zombie.
std::optional<ProcStat> read_stat(Pid pid);

struct ProcIo {
  std::uint64_t read = 0;  // by read() and its kin, which MPI also uses for TCP
  std::uint64_t written = 0;
  std::uint64_t fetched = 0;  // from storage
  std::uint64_t stored = 0;
};

ProcIo read_io(Pid pid);

// How often its main thread has gone to sleep.
std::uint64_t read_sleeps(Pid pid);

std::vector<Pid> read_children(Pid pid);
std::string read_executable(Pid pid);
std::vector<std::string> read_arguments(Pid pid);

// As it was at exec.
class Environment {
 public:
  explicit Environment(Pid pid);
  std::optional<std::string_view> get(std::string_view name) const;

 private:
  std::string entries_;
};

// Changes when the process, or another that shares the descriptor, writes to a file that it has open.
std::uint64_t output_offsets(Pid pid);

bool holds_posix_timer(Pid pid);

// Whether all of its threads wait for a child or for input, so that nothing will happen unless another acts.
bool only_waits(Pid pid);

// Lets us signal this very process and learn of its death. Empty if it has gone.
Descriptor open_process(const ProcessId& id);
void signal_process(const ProcessId& id, int number);

// A copy of the process's descriptor for the memfd with this name.
Descriptor find_memfd(const ProcessId& id, std::string_view name);

std::uint64_t oom_kills();

}  // namespace hangsight
