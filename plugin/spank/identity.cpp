#include "identity.h"

#include <slurm/slurm.h>
#include <unistd.h>

#include "choices.h"
#include "processes.h"

namespace hangsight::spank {
namespace {

constexpr char restart_variable[] = "SLURM_RESTART_COUNT";

struct JobFacts {
  std::uint32_t restart = 0;
  std::uint32_t array = 0;  // zero if it is in none
  std::uint32_t array_task = 0;
  abi::StepChoices choices;
};

// Of a heterogeneous job.
struct Component {
  std::uint32_t leader = 0;
  std::uint32_t offset = 0;
};

// Components are numbered in a row. Inherited variables, which describe another job, fail this test.
std::optional<Component> component_of(spank_t spank, std::uint32_t job) {
  const auto member = [spank](std::uint32_t offset) {
    return number_in(job_variable(spank, Text().add("SLURM_JOB_ID_HET_GROUP_%u", offset).view()));
  };
  constexpr std::uint32_t most_components = 128;  // Slurm's limit
  const std::uint32_t leader = member(0).value_or(0);
  if (leader == 0 || job - leader >= most_components || member(job - leader) != job) return std::nullopt;
  return Component{leader, job - leader};
}

JobFacts facts_from_slurm(spank_t spank) {
  JobFacts facts;
  if (const std::uint32_t task = item(spank, S_JOB_ARRAY_TASK_ID); task != NO_VAL) {
    facts.array = item(spank, S_JOB_ARRAY_ID);
    facts.array_task = task;
  }
  // A job that came through slurmrestd has met no sbatch.
  const std::string_view chosen = job_variable(spank, choices_variable);
  facts.choices = parse_choices(chosen.empty() ? job_variable(spank, standing_variable) : chosen);
  return facts;
}

JobFacts facts_from_batch_step(spank_t spank, std::uint32_t job) {
  std::string_view text = job_variable(spank, job_variable_name);
  const auto next = [&text] { return number_in(take_field(text, ",")).value_or(0); };
  if (next() != job) return {};
  return {.restart = next(), .array = next(), .array_task = next(), .choices = parse_choices(text)};
}

// For a heterogeneous step, Slurm's item counts only the tasks of this part.
void count_tasks(spank_t spank, Identity& identity) {
  const std::uint32_t in_this_part = item(spank, S_JOB_TOTAL_TASK_COUNT);
  const std::uint32_t in_all_parts = number_in(job_variable(spank, "SLURM_STEP_NUM_TASKS")).value_or(0);
  const bool heterogeneous = in_all_parts > in_this_part && in_all_parts <= abi::most_step_tasks;
  identity.header.size = heterogeneous ? in_all_parts : in_this_part;
  if (heterogeneous) identity.lack = Lack::first_task;
}

void name_step(std::uint32_t step, const JobFacts& facts, const std::optional<Component>& component,
               Identity& identity) {
  abi::StepHeader& header = identity.header;
  Text label;
  if (facts.array != 0) {
    label.add("%u_%u", facts.array, facts.array_task);
  } else {
    label.add("%u", header.job);
  }
  // Step numbers run across all components, and scancel finds any of those steps through the leader.
  Text id = label;
  if (step <= SLURM_MAX_NORMAL_STEP_ID) {
    id.add(".%u", step);
  } else {
    id.append(step == SLURM_BATCH_SCRIPT ? ".batch" : ".interactive");
  }
  const bool spans_components = identity.lack == Lack::first_task;
  if (component) label.add("+%u", spans_components ? 0 : component->offset);
  std::copy_n(label.c_str(), header.label.size() - 1, header.label.begin());
  std::copy_n(id.c_str(), header.id.size() - 1, header.id.begin());
}

}  // namespace

std::optional<Identity> identify_step(spank_t spank, const Site& site) {
  const std::uint32_t step = item(spank, S_JOB_STEPID);
  const bool script = step == SLURM_BATCH_SCRIPT || step == SLURM_INTERACTIVE_STEP;
  if (step > SLURM_MAX_NORMAL_STEP_ID && !script) return std::nullopt;

  const std::uint32_t own_job = item(spank, S_JOB_ID);
  auto component = component_of(spank, own_job);
  if (script && component && component->offset != 0) component.reset();  // only a leader runs a script
  abi::StepHeader header{.flags = script ? abi::step_is_script : 0,
                         .job = component ? component->leader : own_job,
                         .uid = item<uid_t>(spank, S_JOB_UID),
                         .gid = item<gid_t>(spank, S_JOB_GID),
                         .size = 1,
                         .keeper_pid = getpid(),
                         .keeper_start_ticks = start_ticks(getpid())};

  const bool batch = step == SLURM_BATCH_SCRIPT;
  const JobFacts facts = batch ? facts_from_slurm(spank) : facts_from_batch_step(spank, header.job);
  header.restart = facts.restart;
  header.choices = overridden(facts.choices, parse_choices(job_variable(spank, choices_variable)));
  if (header.choices.mode == abi::mode_off && !site.may_opt_out) header.choices.mode = abi::not_chosen;
  Identity identity{header, batch ? Lack::restart : Lack::nothing};
  if (!script) count_tasks(spank, identity);
  name_step(step, facts, component, identity);
  return identity;
}

Text set_aside_restart_count(spank_t spank) {
  const Text count = Text().append(job_variable(spank, restart_variable));
  spank_unsetenv(spank, restart_variable);
  return count;
}

std::uint32_t pass_on_job_facts(spank_t spank, const Text& set_aside) {
  // S_SLURM_RESTART_COUNT is always zero.
  const std::uint32_t restart = number_in(job_variable(spank, restart_variable)).value_or(0);
  if (!set_aside.empty()) spank_setenv(spank, restart_variable, set_aside.c_str(), 0);
  const JobFacts facts = facts_from_slurm(spank);
  Text text;
  text.add("%u,%u,%u,%u,", item(spank, S_JOB_ID), restart, facts.array, facts.array_task);
  spank_setenv(spank, job_variable_name, text.append(choices_text(facts.choices).view()).c_str(), 1);
  return restart;
}

}  // namespace hangsight::spank
