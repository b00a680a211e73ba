#include "slurm/job_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "core/host_list.h"
#include "core/text.h"
#include "slurm/commands.h"
#include "slurm/job_record.h"

namespace hangsight::slurm {
namespace {

struct LiveStep {
  std::string number;  // or "batch", "extern"
  bool limited = false;
};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

Result<std::vector<LiveStep>> live_steps(const std::vector<JobRecord>& records) {
  std::string jobs;
  for (const JobRecord& record : records) {
    const bool in_array = record.job.label.find('_') != std::string::npos;
    jobs += (jobs.empty() ? "" : ",") + (in_array ? record.job.label : std::to_string(record.id));
  }
  const auto rows = ask_table({"squeue", "--all", "--steps", "--jobs=" + jobs}, spelt("StepID", "TimeLimit"));
  if (!rows) return failure(rows.error());
  std::vector<LiveStep> steps;
  for (const Row& row : *rows) {
    const std::string part = row[0].substr(row[0].find('.') + 1);  // "3", or "3+1" in a heterogeneous step
    steps.push_back({part.substr(0, part.find('+')), row[1] != "UNLIMITED"});
  }
  return steps;
}

// Such a job has succeeded, or has been cancelled and its script has yet to die.
bool is_ambiguous(const JobRecord& record) {
  return record.state == "COMPLETING" && record.reason == "None" && !record.exited_badly && !record.preempted;
}

// Asks again until the job has completed or has an exit code, which seldom takes a second.
Result<std::vector<JobRecord>> settled_records(const std::string& label) {
  auto records = job_records(label);
  for (Duration pause = 100ms; pause < 4s && records && !records->empty() && is_ambiguous(records->front());
       pause *= 2) {
    std::this_thread::sleep_for(pause);
    records = job_records(label);
  }
  return records;
}

// COMPLETING hides how a job ended. One that fails by itself is given a reason, and one that is cancelled is
// not.
JobState completing_state(const JobRecord& record, const std::vector<LiveStep>& steps) {
  if (record.reason == "NodeDown") return JobState::node_failed;
  if (is_one_of(record.reason, {"NonZeroExitCode", "JobLaunchFailure", "OutOfMemory"}) ||
      record.reason.starts_with("RaisedSignal")) {
    return JobState::ended;
  }
  const bool cut_short = std::any_of(steps.begin(), steps.end(), [](const LiveStep& step) {
    return number_in<std::uint32_t>(step.number).has_value();
  });
  return is_ambiguous(record) && !cut_short ? JobState::ended : JobState::ended_by_slurm;
}

JobState state_of(const JobRecord& record, const std::vector<LiveStep>& steps) {
  const std::string& state = record.state;
  if (is_one_of(state, {"RUNNING", "CONFIGURING", "RESIZING", "SIGNALING"})) return JobState::running;
  if (is_one_of(state, {"SUSPENDED", "STOPPED"})) return JobState::suspended;
  if (is_one_of(state, {"COMPLETED", "FAILED", "OUT_OF_MEMORY", "STAGE_OUT"})) return JobState::ended;
  if (is_one_of(state, {"NODE_FAIL", "BOOT_FAIL"})) return JobState::node_failed;
  if (state == "COMPLETING") return completing_state(record, steps);
  // A state of a later Slurm falls here too, where nothing is done to the job.
  return state == "PENDING" ? JobState::pending : JobState::ended_by_slurm;
}

std::string joined_hosts(const std::string& first, const std::string& second) {
  const auto hosts = expand_hosts(first + "," + second);
  return first.empty() || second.empty() || !hosts ? first + second : fold_hosts(*hosts);
}

Job assemble(const JobRecord& named, const std::vector<JobRecord>& records,
             const std::vector<LiveStep>& steps) {
  const JobRecord& leader = records.front();
  Job job = named.job;
  job.state = state_of(leader, steps);
  job.mail_to = leader.job.mail_to;
  job.excluded_nodes = leader.job.excluded_nodes;
  job.admin_comment = leader.job.admin_comment;
  for (const JobRecord& other : records) {
    if (other.id == named.id) continue;
    job.nodes = joined_hosts(job.nodes, other.job.nodes);
    job.required_nodes = joined_hosts(job.required_nodes, other.job.required_nodes);
    job.cpus += other.job.cpus;
  }
  for (const LiveStep& step : steps) {
    if (step.limited) job.limited_steps.push_back(fmt::format("{}.{}", whole_job(job), step.number));
  }
  std::sort(job.limited_steps.begin(), job.limited_steps.end());
  job.limited_steps.erase(std::unique(job.limited_steps.begin(), job.limited_steps.end()),
                          job.limited_steps.end());
  return job;
}

}  // namespace

Result<std::optional<Job>> query_job(const std::string& label) {
  auto records = settled_records(label);
  if (!records) return failure(records.error());
  if (records->empty()) return std::nullopt;

  const auto steps = live_steps(*records);
  if (!steps) return failure(steps.error());
  if (const auto added = add_details(records->front()); !added) return failure(added.error());

  const auto named = std::find_if(records->begin(), records->end(),
                                  [&](const JobRecord& record) { return record.job.label == label; });
  return assemble(named == records->end() ? records->front() : *named, *records, *steps);
}

}  // namespace hangsight::slurm
