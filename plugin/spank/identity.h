// Which job and step a slurmstepd runs, and what was chosen for it.
#pragma once

#include "hangsight/abi/step_file.h"
#include "site.h"
#include "slurm_api.h"

namespace hangsight::spank {

// Slurm tells only the batch step its restart count and its place in an array, so that step passes them on,
// as "JOB,RESTART,ARRAY,TASK,CHOICES". The job's number keeps another job from inheriting them.
inline constexpr char job_variable_name[] = "SLURM_HANGSIGHT_JOB";

inline constexpr char restart_variable[] = "SLURM_RESTART_COUNT";
inline constexpr char inherited_restart_variable[] = "SLURM_HANGSIGHT_INHERITED_RESTART_COUNT";

// Nothing for a step that runs none of the user's programs, as the extern step.
// For the batch step it also sets the job's variable.
std::optional<abi::StepHeader> identify_step(spank_t spank, const Site& site);

}  // namespace hangsight::spank
