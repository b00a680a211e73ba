// What a user may choose, and how it travels from sbatch, salloc and srun to the nodes.
#pragma once

#include "hangsight/abi/step_file.h"
#include "text.h"

namespace hangsight::spank {

// Slurm's own forwarding of options is lost under --export=NONE and leaks into a nested sbatch. Variables
// whose names start with SLURM_ survive every --export.
inline constexpr char choices_variable[] = "SLURM_HANGSIGHT_CHOICES";

// The user's standing choice of mode.
inline constexpr char standing_variable[] = "SBATCH_HANGSIGHT";

// Each gives abi::not_chosen for text that is not a valid choice.
std::int64_t parse_mode(std::string_view text);
std::int64_t parse_timeout(std::string_view text);
std::int64_t parse_silence(std::string_view text);

// "MODE,TIMEOUT,SILENCE,no-kill", where what was not chosen is empty.
Text choices_text(const abi::StepChoices& choices);
abi::StepChoices parse_choices(std::string_view text);

abi::StepChoices overridden(const abi::StepChoices& base, const abi::StepChoices& by);

}  // namespace hangsight::spank
