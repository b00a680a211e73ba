// What the agent asks of the capture helper.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/snapshot.h"

namespace hangsight {

// One loaded object, as dl_iterate_phdr gives it.
struct LoadedModule {
  std::string path;
  std::uint64_t bias = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

// A stack that the probe saved: either return addresses, or registers and memory to unwind from.
struct SavedStack {
  std::vector<std::uint64_t> returns;         // innermost first
  std::array<std::uint64_t, 17> registers{};  // in DWARF's order for x86-64; the last is rip
  std::uint64_t memory_start = 0;
  std::vector<std::uint64_t> memory;
};

// What the probe saved for naming later, perhaps after the process has died.
struct Remains {
  std::string executable;
  std::vector<LoadedModule> modules;
  std::vector<SavedStack> stacks;
};

struct CaptureTarget {
  ProcessId id;
  bool alive = true;
  Remains remains;
};

struct CaptureOrder {
  std::uint32_t uid = 0;
  std::uint32_t gid = 0;
  std::vector<CaptureTarget> targets;
  std::int32_t samples = 1;
  Duration sample_gap{100};
  Duration timeout{};  // the job's, for Process::traffic
  Duration deadline{30'000};
  std::string output_path;  // whose tail is wanted, if any
};

struct CapturedProcess {
  // Only what the kernel shows is filled: not node, rank, principal, mpi, the clocks, computes or death.
  Process process;
  std::vector<StackId> remains;  // one for each of Remains::stacks
  std::vector<std::string> gaps;
};

struct Capture {
  std::vector<CapturedProcess> processes;  // one for each target, in order
  std::vector<Stack> stacks;
  NodeEvidence node;
  std::string output_tail;
  std::vector<std::string> gaps;
};

}  // namespace hangsight
