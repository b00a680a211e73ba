#include "watched_step.h"

#include <ctime>

#include "preload.h"
#include "reminder.h"
#include "steps_folder.h"

namespace hangsight::spank {
namespace {

std::int64_t microseconds_now() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return std::int64_t{now.tv_sec} * 1'000'000 + now.tv_nsec / 1000;
}

}  // namespace

void WatchedStep::begin(spank_t spank, const Site& site) {
  plugin_folder_ = plugin_folder();
  const auto identity = identify_step(spank, site);
  if (!identity) return;
  header_ = identity->header;
  lack_ = identity->lack;
  header_is_complete_ = lack_ == Lack::nothing;
  if (lack_ == Lack::restart) inherited_restart_count_ = set_aside_restart_count(spank);
  run_dir_ = run_dir_on_this_node(site);
  folder_ = make_steps_folder(run_dir_);
  if (folder_.empty() || !reserve(item(spank, S_JOB_LOCAL_TASK_COUNT))) {
    // An error would be copied into the job's output.
    slurm_info(
        "hangsight: step %s is not watched: cannot keep files in %s/%s, which only slurmd's user may write",
        header_.id.data(), run_dir_.c_str(), abi::steps_folder_name);
    return;
  }
  file_name_.add("%s.%d", header_.id.data(), header_.keeper_pid);
  open_at_start_ = open_descriptors();
}

bool WatchedStep::reserve(std::uint32_t task_count) {
  // For the batch step, Slurm counts the tasks of the whole job.
  header_.task_count = (header_.flags & abi::step_is_script) != 0 ? 1 : task_count;
  header_.task_bytes = sizeof(abi::TaskRecord);
  if (header_.task_count == 0 || header_.task_count > abi::most_node_tasks) return false;
  if (!header_is_complete_ && !report_.open()) return false;
  tasks_ = static_cast<abi::TaskRecord*>(calloc(header_.task_count, sizeof(abi::TaskRecord)));
  return is_recorded();
}

abi::TaskRecord* WatchedStep::current_task(spank_t spank) {
  if (!is_recorded()) return nullptr;
  const auto index = static_cast<std::uint32_t>(item<int>(spank, S_TASK_ID));
  return index < header_.task_count ? &tasks_[index] : nullptr;
}

void WatchedStep::task_forked(spank_t spank) {
  abi::TaskRecord* task = current_task(spank);
  if (task == nullptr) return;
  const auto pid = item<pid_t>(spank, S_TASK_PID);
  *task = {.number = item(spank, S_TASK_GLOBAL_ID), .pid = pid, .start_ticks = start_ticks(pid)};
  if (++forked_ < header_.task_count) return;
  // SPANK has no item for it, and the task may not have it yet. Slurm opens it before the file for errors.
  if ((header_.flags & abi::step_is_script) != 0) output_ = first_file_opened_since(open_at_start_);
  if (header_is_complete_) return write();
  report_.listen(
      [](void* self, std::uint32_t number) { static_cast<WatchedStep*>(self)->complete_header(number); },
      this);
}

void WatchedStep::complete_header(std::uint32_t reported) {
  (lack_ == Lack::restart ? header_.restart : header_.first_task) = reported;
  header_is_complete_ = true;
  write();
}

void WatchedStep::prepare_task(spank_t spank) {
  if (lack_ == Lack::restart) {
    const std::uint32_t restart = pass_on_job_facts(spank, inherited_restart_count_);
    report_.send(restart);
    print_reminder(run_dir_, item(spank, S_JOB_ID), restart);
  }
  if (lack_ == Lack::first_task) {
    const auto number = number_in(job_variable(spank, "SLURM_PROCID"));
    if (number) report_.send(*number - item(spank, S_TASK_GLOBAL_ID));
  }
  if (is_recorded() && header_.choices.mode != abi::mode_off) {
    add_probe(spank, plugin_folder_, run_dir_);
  } else {
    remove_probe(spank, plugin_folder_);
  }
}

void WatchedStep::task_exited(spank_t spank) {
  report_.close();
  abi::TaskRecord* task = current_task(spank);
  if (task == nullptr) return;
  task->ended_at = microseconds_now();
  task->status = item<int>(spank, S_TASK_EXIT_STATUS);
  write();
}

void WatchedStep::finish() {
  report_.close();
  if (!is_recorded()) return;
  header_.flags |= abi::step_has_finished;
  write();
  sweep_steps_folder(folder_);
  free(tasks_);
  tasks_ = nullptr;
}

void WatchedStep::write() {
  if (forked_ < header_.task_count || !header_is_complete_) return;  // the launch failed, and nothing ran
  header_.output_bytes = static_cast<std::uint32_t>(output_.view().size());
  const std::array<iovec, 3> contents{{{&header_, sizeof header_},
                                       {tasks_, header_.task_count * sizeof(abi::TaskRecord)},
                                       {const_cast<char*>(output_.c_str()), header_.output_bytes}}};
  if (!replace_file(folder_, file_name_, contents)) {
    slurm_info("hangsight: cannot write %s/%s; is that file system full?", folder_.c_str(),
               file_name_.c_str());
  }
}

}  // namespace hangsight::spank
