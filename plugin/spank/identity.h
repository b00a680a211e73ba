// Which job and step a slurmstepd runs, and what was chosen for it.
#pragma once

#include "hangsight/abi/step_file.h"
#include "site.h"
#include "slurm_api.h"

namespace hangsight::spank {

// Slurm tells only the batch step its restart count and its place in an array, so that step passes them on,
// as "JOB,RESTART,ARRAY,TASK,CHOICES". The job's number keeps another job from inheriting them.
inline constexpr char job_variable_name[] = "SLURM_HANGSIGHT_JOB";

// What the header lacks until a task reports it.
enum class Lack { nothing, restart, first_task };

struct Identity {
  abi::StepHeader header;
  Lack lack = Lack::nothing;
};

// Nothing for a step that runs none of the user's programs, as the extern step.
std::optional<Identity> identify_step(spank_t spank, const Site& site);

// A job that a requeued job submits inherits its restart count, which would pass for the new job's own.
// This removes it from the batch step's environment, and returns it.
Text set_aside_restart_count(spank_t spank);

// In the script's own process. Sets the job's variable, puts back what was set aside, so that the script sees
// what it would have seen without us, and returns the true restart count.
std::uint32_t pass_on_job_facts(spank_t spank, const Text& set_aside);

}  // namespace hangsight::spank
