// All that is taken from one live process. None of its files is read for this.
#pragma once

#include "capture/kernel/mapped_modules.h"
#include "capture/kernel/thread_sampler.h"
#include "capture/kernel/traffic.h"
#include "core/capture_order.h"

namespace hangsight {

struct ProcessCopy {
  Process process;  // with no threads
  std::vector<ThreadCopy> threads;
  ProcessMemory memory;
  std::vector<MappedModule> modules;
  Connections connections;
  std::vector<std::uint32_t> groups;
  std::vector<std::string> gaps;
};

struct SamplingPlan {
  std::uint32_t uid = 0;  // no other user's process is read
  std::int32_t samples = 1;
  Duration gap{};
  Instant deadline;
  std::shared_ptr<ModuleHandles> handles = std::make_shared<ModuleHandles>();
};

// Can block for as long as a thread of the process is in state D.
ProcessCopy copy_process(ProcessId id, const SamplingPlan& plan);

// The threads' states alone, which can be read even while the kernel keeps the process's memory locked.
ProcessCopy glance_at_process(ProcessId id, std::uint32_t uid);

}  // namespace hangsight
