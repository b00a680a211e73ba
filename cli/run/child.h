// The one command that `hangsight run` watches, standing in for Slurm and the plugin.
#pragma once

#include <atomic>
#include <functional>

#include "core/controller.h"
#include "wire/loop.h"

namespace hangsight {

class Child final : public Controller {
 public:
  // `stop` is called on the loop when the server cancels the job.
  Child(Loop& loop, const std::string& name, std::function<void()> stop);

  // Starts the command with the probe, which will hand its pages to `socket`.
  Result<> start(const std::vector<std::string>& command, const std::string& socket);
  // Passes on a signal that was meant for the command. What the command dies of after that is no incident.
  void forward(int signal);
  // Returns whether it has just ended.
  bool reap();

  const Step& step() const { return step_; }
  bool was_cancelled() const { return cancelled_; }
  // As a shell would give it.
  int exit_status() const;

  Result<ClusterFacts> cluster() override { return ClusterFacts{}; }
  Result<std::optional<Job>> job(const std::string& label) override;
  Result<std::map<std::string, NodeHealth>> health(const std::vector<std::string>&) override { return {}; }
  // Each notice also comes as a comment.
  Result<> notify(const Job&, const std::string&) override { return {}; }
  Result<> comment(const Job& job, const std::string& text) override;
  Result<> cancel(const Job& job) override;
  Result<> mail(const Job&, const std::string&, const std::string&) override { return needs_slurm(); }
  Result<> signal(const Job&, int) override { return needs_slurm(); }
  Result<> cancel_step(const std::string&) override { return needs_slurm(); }
  Result<> requeue(const Job&, const std::vector<std::string>&) override { return needs_slurm(); }

 private:
  static Result<> needs_slurm() { return failure("only Slurm can do that"); }

  Loop& loop_;
  std::function<void()> stop_;
  Job job_;
  Step step_;
  std::atomic<bool> ended_ = false;
  std::atomic<bool> signalled_ = false;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace hangsight
