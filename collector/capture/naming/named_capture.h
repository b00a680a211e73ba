// The part of a capture that reads the job's files, and so runs as the job's user.
#pragma once

#include "capture/kernel/job_copy.h"

namespace hangsight {

// May leave threads behind that are blocked in the kernel.
Capture named_capture(const CaptureOrder& order, const JobCopy& copy, Instant deadline);

}  // namespace hangsight
