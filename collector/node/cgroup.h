#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/process.h"

namespace hangsight {

// The cgroup in which proctrack/cgroup keeps a step, in version 1 or 2.
class StepCgroup {
 public:
  // From a task's /proc/PID/cgroup. Nothing under proctrack/linuxproc.
  static std::optional<StepCgroup> of(std::string_view memberships,
                                      const std::string& mount = "/sys/fs/cgroup");

  // Those that have left their parents too.
  std::vector<Pid> processes() const;
  bool frozen() const;

 private:
  std::string step_folder_;
  std::string task_folder_;
};

}  // namespace hangsight
