// A job as slurmctld keeps it. A heterogeneous job has one record for each component.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/job.h"
#include "hangsight/result.h"

namespace hangsight::slurm {

struct JobRecord {
  Job job;               // but for its state, its limited steps and what add_details reads
  std::uint32_t id = 0;  // the raw id of this component
  std::string state;     // Slurm's words, as is the next
  std::string reason;
  bool exited_badly = false;
  bool preempted = false;
  bool held = false;
  std::uint32_t node_count = 0;
  bool needs_features = false;  // or generic resources, such as GPUs
  bool in_reservation = false;
};

// The job that has this label or raw id, with the leader first. Empty if Slurm knows no such job.
Result<std::vector<JobRecord>> job_records(const std::string& label);

// Adds what only scontrol shows: the excluded nodes and the mail address.
Result<> add_details(JobRecord& record);

// How scancel and `scontrol requeue` must name the whole job. The raw id of an array's last task would mean
// the whole array, and a heterogeneous job goes by its leader.
std::string whole_job(const Job& job);

}  // namespace hangsight::slurm
