// The ways in which Slurm carries our words to a user. Each is as the Controller's function of that name.
#pragma once

#include <string>

#include "core/job.h"
#include "hangsight/result.h"

namespace hangsight::slurm {

Result<> notify_job(const Job& job, const std::string& text);

// Empty text removes our part.
Result<> comment_on_job(const Job& job, const std::string& text);

// Does nothing for a job that asked for no mail.
Result<> mail_owner(const Job& job, const std::string& subject, const std::string& body);

}  // namespace hangsight::slurm
