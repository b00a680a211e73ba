#include "node/cgroup.h"

#include "core/text.h"
#include "os/files.h"

namespace hangsight {
namespace {

constexpr int deepest_folder = 4;

void collect(const std::string& folder, int depth, std::vector<Pid>& pids) {
  const auto listed = read_file(folder + "/cgroup.procs");
  if (!listed) return;
  for (const std::string_view line : split(*listed, '\n')) {
    if (const auto pid = number_in<Pid>(line)) pids.push_back(*pid);
  }
  if (depth == deepest_folder) return;
  for (const std::string& name : list_folder(folder)) {
    // Control files have a dot in their names, and slurm/ holds slurmstepd.
    if (name.find('.') == std::string::npos && name != "slurm")
      collect(folder + '/' += name, depth + 1, pids);
  }
}

}  // namespace

std::optional<StepCgroup> StepCgroup::of(std::string_view memberships, const std::string& mount) {
  for (const std::string_view line : split(memberships, '\n')) {
    const bool version_1 = line.find(":freezer:") != std::string_view::npos;
    const std::size_t step = line.find("/step_");
    if (step == std::string_view::npos || !(version_1 || line.starts_with("0::"))) continue;
    const std::size_t path = line.find('/');
    const std::string root = version_1 ? mount + "/freezer" : mount;
    StepCgroup cgroup;
    cgroup.task_folder_ = root + std::string(line.substr(path));
    cgroup.step_folder_ = root + std::string(line.substr(0, line.find('/', step + 1)).substr(path));
    return cgroup;
  }
  return std::nullopt;
}

std::vector<Pid> StepCgroup::processes() const {
  std::vector<Pid> pids;
  collect(step_folder_, 0, pids);
  return pids;
}

bool StepCgroup::frozen() const {
  if (const auto state = read_file(task_folder_ + "/freezer.state")) return trimmed(*state) != "THAWED";
  return read_file(task_folder_ + "/cgroup.events").value_or("").find("frozen 1") != std::string::npos;
}

}  // namespace hangsight
