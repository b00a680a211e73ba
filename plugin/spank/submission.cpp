#include "submission.h"

#include <dlfcn.h>

#include <cerrno>

#include "choices.h"
#include "hangsight/abi/duration.h"
#include "identity.h"
#include "processes.h"

namespace hangsight::spank {
namespace {

constexpr char modes[] = "off, report, auto, requeue or cancel";

// Slurm gives an option's callback no context.
abi::StepChoices flags;
bool may_opt_out = true;

bool is_forbidden(std::int64_t mode) { return mode == abi::mode_off && !may_opt_out; }

int take_mode(int, const char* value, int remote) {
  if (remote != 0) return 0;
  flags.mode = parse_mode(value);
  if (flags.mode == abi::not_chosen) {
    slurm_error("--hangsight=%s: expected %s", value, modes);
  } else if (is_forbidden(flags.mode)) {
    slurm_error("--hangsight=off: this site does not let jobs opt out; try --hangsight=report");
  } else {
    return 0;
  }
  return -1;
}

int take_timeout(int, const char* value, int remote) {
  if (remote != 0) return 0;
  flags.timeout_seconds = parse_timeout(value);
  if (flags.timeout_seconds != abi::not_chosen) return 0;
  slurm_error("--hangsight-timeout=%s: expected a time above zero: %s", value, abi::duration_forms);
  return -1;
}

int take_silence(int, const char* value, int remote) {
  if (remote != 0) return 0;
  flags.silence_seconds = parse_silence(value);
  if (flags.silence_seconds != abi::not_chosen) return 0;
  slurm_error("--hangsight-silence=%s: expected off, %s", value, abi::duration_forms);
  return -1;
}

struct Option {
  const char* name;
  const char* variable;  // how the name ends Slurm's variables for it
  const char* argument;
  const char* usage;
  spank_opt_cb_f take;
};

constexpr std::array<Option, 3> options{{
    {"hangsight", "hangsight", "MODE", "What to do if the job hangs: off, report, auto, requeue or cancel.",
     take_mode},
    {"hangsight-timeout", "hangsight_timeout", "TIME", "Look for a hang after this long without progress.",
     take_timeout},
    {"hangsight-silence", "hangsight_silence", "TIME",
     "Treat the job as hung once it has written no output and no file for this long.", take_silence},
}};

abi::StepChoices standing_choices() {
  const std::string_view text = own_variable(standing_variable);
  if (text.empty() || flags.mode != abi::not_chosen) return {};
  const std::int64_t mode = parse_mode(text);
  if (mode == abi::not_chosen) {
    slurm_error("%s=%s: expected %s", standing_variable, Text().append(text).c_str(), modes);
    exit(EXIT_FAILURE);  // Slurm ignores an error that an optional plugin returns
  }
  if (is_forbidden(mode)) {
    slurm_info("%s=off is ignored: this site does not let jobs opt out", standing_variable);
    return {};
  }
  return {.mode = mode};
}

// `env -i srun` has lost the variable, but the script that ran it has not.
void recover_job_variable() {
  if (!own_variable(job_variable_name).empty()) return;
  const Text value = ancestors_variable(job_variable_name);
  if (!value.empty()) setenv(job_variable_name, value.c_str(), 1);
}

// Neither SPANK nor slurmctld tells of --no-kill. This is how cli_filter plugins read an option.
bool has_no_kill() {
  void* parsed = dlsym(RTLD_DEFAULT, "opt");
  const auto get = reinterpret_cast<char* (*)(void*, const char*)>(dlsym(RTLD_DEFAULT, "slurm_option_get"));
  const char* value = parsed != nullptr && get != nullptr ? get(parsed, "no-kill") : nullptr;
  return value != nullptr && std::string_view(value) == "set";
}

// Other programs load the plugin too, and may have an `opt` of another type.
bool is_slurms_own_command() {
  const std::string_view name = program_invocation_short_name;
  return name == "sbatch" || name == "salloc" || name == "srun";
}

}  // namespace

void register_options(spank_t spank, const Site& site) {
  may_opt_out = site.may_opt_out;
  for (const Option& option : options) {
    spank_option entry{.name = const_cast<char*>(option.name),
                       .arginfo = const_cast<char*>(option.argument),
                       .usage = const_cast<char*>(option.usage),
                       .has_arg = 1,
                       .cb = option.take};
    spank_option_register(spank, &entry);
  }
}

void forget_enclosing_options() {
  for (const Option& option : options) {
    for (const char* prefix : {"", "SLURM_SPANK_"}) {
      unsetenv(Text().add("%s_SLURM_SPANK_OPTION_hangsight_%s", prefix, option.variable).c_str());
    }
  }
}

void pass_on_choices() {
  const bool in_srun = spank_context() == S_CTX_LOCAL;
  const bool starts_step = in_srun && !own_variable("SLURM_JOB_ID").empty();
  const abi::StepChoices base =
      starts_step ? parse_choices(own_variable(choices_variable)) : standing_choices();
  if (is_slurms_own_command() && has_no_kill()) flags.no_kill = 1;
  setenv(choices_variable, choices_text(overridden(base, flags)).c_str(), 1);
  if (in_srun) recover_job_variable();
}

}  // namespace hangsight::spank
