#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/job.h"
#include "hangsight/result.h"

namespace hangsight {

enum class NodeHealth { responding, not_responding, down };

struct ClusterFacts {
  std::string version;
  Duration slurmd_timeout{};
  std::uint32_t slurm_uid = 0;
  std::uint32_t slurmd_uid = 0;
  std::string mail_program;
  std::string plugstack;
};

// Whoever runs the jobs: Slurm, or `hangsight run`. Each call blocks, has a deadline, and may be made from
// any thread.
class Controller {
 public:
  virtual ~Controller() = default;

  virtual Result<ClusterFacts> cluster() = 0;
  // Nothing, if no such job is known.
  virtual Result<std::optional<Job>> job(const std::string& label) = 0;
  virtual Result<std::map<std::string, NodeHealth>> health(const std::vector<std::string>& nodes) = 0;

  // Writes one line into the job's output.
  virtual Result<> notify(const Job& job, const std::string& text) = 0;
  // Replaces our part of AdminComment, and keeps what others wrote.
  virtual Result<> comment(const Job& job, const std::string& text) = 0;
  virtual Result<> mail(const Job& job, const std::string& subject, const std::string& body) = 0;
  virtual Result<> signal(const Job& job, int number) = 0;
  virtual Result<> cancel(const Job& job) = 0;
  virtual Result<> cancel_step(const std::string& step) = 0;
  // Calling it again for the same run of the job finishes what was begun, and does not requeue twice.
  // A job that has ended by itself is requeued only if `job.state` says that the caller knows.
  virtual Result<> requeue(const Job& job, const std::vector<std::string>& exclude) = 0;
};

}  // namespace hangsight
