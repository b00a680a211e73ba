// The plugin's work inside slurmstepd: one step, from before its tasks start until they have all ended.
// Whatever fails here ends the watching, and the job is not told.
#pragma once

#include "hangsight/abi/step_file.h"
#include "identity.h"
#include "processes.h"
#include "site.h"
#include "slurm_api.h"
#include "task_report.h"

namespace hangsight::spank {

// Each call but `begin` does nothing for a step that is not recorded.
class WatchedStep {
 public:
  void begin(spank_t spank, const Site& site);
  // Slurm holds every task back until it has forked them all.
  void task_forked(spank_t spank);
  // In the task's own process, as its user, just before exec.
  void prepare_task(spank_t spank);
  void task_exited(spank_t spank);
  void finish();

 private:
  bool is_recorded() const { return tasks_ != nullptr; }
  bool reserve(std::uint32_t task_count);
  abi::TaskRecord* current_task(spank_t spank);
  void complete_header(std::uint32_t reported);
  void write();

  abi::StepHeader header_;
  abi::TaskRecord* tasks_ = nullptr;
  std::uint32_t forked_ = 0;
  // While the report is open, only its thread may touch the header.
  Lack lack_ = Lack::nothing;
  bool header_is_complete_ = false;
  TaskReport report_;
  Text inherited_restart_count_;
  Descriptors open_at_start_;
  Text output_;
  Text plugin_folder_;
  Text run_dir_;
  Text folder_;
  Text file_name_;
};

}  // namespace hangsight::spank
