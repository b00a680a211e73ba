#pragma once

#include <string>
#include <vector>

#include "core/job.h"
#include "hangsight/result.h"

namespace hangsight::slurm {

// As Controller::requeue. A suspect node that the job cannot do without is not excluded.
Result<> requeue_job(const Job& job, const std::vector<std::string>& suspects);

}  // namespace hangsight::slurm
