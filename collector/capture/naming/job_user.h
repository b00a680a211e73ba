#pragma once

#include "capture/kernel/job_copy.h"

namespace hangsight {

// Gives up root for good, for the order's user and that user's groups. Anyone else stays who they are.
Result<> become_job_user(const CaptureOrder& order, const JobCopy& copy);

}  // namespace hangsight
