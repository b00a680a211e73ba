// The plugin's work inside sbatch, salloc and srun.
#pragma once

#include "site.h"
#include "slurm_api.h"

namespace hangsight::spank {

// slurmstepd must know the options too, or it complains of those that it is sent.
void register_options(spank_t spank, const Site& site);

// Before the options are read: Slurm would take those of an enclosing job as given again.
void forget_enclosing_options();

// After the options are read: puts what was chosen into the environment that the job or step will get.
// Ends the command if the user's standing choice is misspelt.
void pass_on_choices();

}  // namespace hangsight::spank
