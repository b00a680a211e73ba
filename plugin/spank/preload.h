// Puts the probe into a task's environment, or takes it out.
#pragma once

#include "slurm_api.h"

namespace hangsight::spank {

// Where this plugin really is, which is also where the probe is.
Text plugin_folder();

// Does as remove_probe if the user cannot read the probe, since ld.so would complain at every exec.
void add_probe(spank_t spank, const Text& folder, const Text& run_dir);

// A job inherits the probe from the job that submitted it, and a step from its script.
void remove_probe(spank_t spank, const Text& folder);

}  // namespace hangsight::spank
