#include "slurm/slurm.h"

#include <fmt/core.h>

#include "core/text.h"
#include "slurm/cluster_query.h"
#include "slurm/commands.h"
#include "slurm/job_query.h"
#include "slurm/job_record.h"
#include "slurm/messages.h"
#include "slurm/requeue.h"

namespace hangsight {
namespace {

using namespace slurm;

// What has already ended counts as cancelled.
Result<> scancel(const std::string& target) {
  const auto cancelled = order({"scancel", "--quiet", "--", target});
  return cancelled || says_no_such_job(cancelled.error()) ? Result<>() : cancelled;
}

class SlurmController final : public Controller {
 public:
  Result<ClusterFacts> cluster() override { return query_cluster(); }

  Result<std::optional<Job>> job(const std::string& label) override { return query_job(label); }

  Result<std::map<std::string, NodeHealth>> health(const std::vector<std::string>& nodes) override {
    return query_health(nodes);
  }

  Result<> notify(const Job& job, const std::string& text) override { return notify_job(job, text); }

  Result<> comment(const Job& job, const std::string& text) override { return comment_on_job(job, text); }

  Result<> mail(const Job& job, const std::string& subject, const std::string& body) override {
    return mail_owner(job, subject, body);
  }

  // To the script as well as the steps, since that is where mpirun and its first ranks are.
  Result<> signal(const Job& job, int number) override {
    return order({"scancel", "--full", fmt::format("--signal={}", number), "--", whole_job(job)});
  }

  Result<> cancel(const Job& job) override { return scancel(whole_job(job)); }

  Result<> cancel_step(const std::string& step) override {
    // scancel would take anything else for the whole job.
    const std::size_t dot = step.find('.');
    if (dot == std::string::npos || !number_in<std::uint32_t>(std::string_view(step).substr(dot + 1))) {
      return failure(fmt::format("'{}' is not a step that can be cancelled by itself, such as 8123.0", step));
    }
    return scancel(step);
  }

  Result<> requeue(const Job& job, const std::vector<std::string>& exclude) override {
    return requeue_job(job, exclude);
  }
};

}  // namespace

std::unique_ptr<Controller> slurm_controller() { return std::make_unique<SlurmController>(); }

}  // namespace hangsight
