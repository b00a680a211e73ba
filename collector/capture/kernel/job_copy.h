// The part of a capture that needs privileges.
#pragma once

#include "capture/kernel/process_copy.h"

namespace hangsight {

struct JobCopy {
  std::vector<ProcessCopy> processes;  // one for each target
  NodeEvidence node;
  std::vector<std::string> gaps;
};

// May leave threads behind that are blocked in the kernel.
JobCopy copy_job(const CaptureOrder& order, Instant deadline);

// The answer as far as it stands without any of the job's files.
Capture without_stacks(const CaptureOrder& order, const JobCopy& copy);

}  // namespace hangsight
