#include "node/step_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "hangsight/abi/duration.h"
#include "hangsight/abi/step_file.h"

namespace hangsight {
namespace {

static_assert(std::equal(abi::mode_names.begin(), abi::mode_names.end(), names(Mode{}).begin()));

// Fields that the writer did not have keep their defaults, and those that we do not have are passed over.
template <class Record>
Record record_in(std::string_view bytes) {
  Record record;
  bytes.copy(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

Result<abi::StepHeader> header_of(std::string_view contents) {
  if (contents.size() < abi::least_header_bytes) return failure("it is too short for a step file");
  const auto header = record_in<abi::StepHeader>(contents);
  if (header.magic != abi::step_file_magic) return failure("it is not a step file");
  if (header.version != abi::step_file_version) {
    return failure(
        fmt::format("its version is {}, and this agent reads {}; install the plugin and the agent "
                    "from the same release",
                    header.version, abi::step_file_version));
  }
  if (header.header_bytes < abi::least_header_bytes || header.task_bytes < abi::least_task_bytes ||
      header.task_count > abi::most_node_tasks ||
      contents.size() !=
          std::uint64_t{header.task_bytes} * header.task_count + header.header_bytes + header.output_bytes) {
    return failure("its length does not match its header");
  }
  return record_in<abi::StepHeader>(contents.substr(0, header.header_bytes));
}

// Names end up as arguments of Slurm's commands.
std::optional<std::string> checked_name(const abi::StepName& field) {
  std::string name(field.data(), strnlen(field.data(), field.size()));
  const bool plain = name.find_first_not_of("0123456789_+.abcdefghijklmnopqrstuvwxyz") == std::string::npos;
  if (!plain || name.find_first_of("123456789") != 0) return std::nullopt;
  return name;
}

Choices choices_of(const abi::StepChoices& chosen) {
  const auto duration = [](std::int64_t seconds) -> std::optional<Duration> {
    if (seconds < 0 || seconds > abi::longest_duration.count()) return std::nullopt;
    return std::chrono::seconds(seconds);
  };
  Choices choices{.timeout = duration(chosen.timeout_seconds), .silence = duration(chosen.silence_seconds)};
  if (chosen.no_kill != 0) choices.no_kill = true;
  if (chosen.mode >= 0 && chosen.mode < std::ssize(abi::mode_names))
    choices.mode = static_cast<Mode>(chosen.mode);
  return choices;
}

Result<std::vector<Task>> tasks_of(const abi::StepHeader& header, std::string_view records) {
  std::vector<Task> tasks;
  for (std::size_t i = 0; i < header.task_count; ++i) {
    const auto record = record_in<abi::TaskRecord>(records.substr(i * header.task_bytes, header.task_bytes));
    const std::uint64_t number = std::uint64_t{header.first_task} + record.number;
    if (number >= header.size || record.pid <= 0)
      return failure(fmt::format("its task {} is impossible", number));
    Task& task = tasks.emplace_back(Task{static_cast<Rank>(number), {record.pid, record.start_ticks}});
    if (record.ended_at > 0) {
      task.death = Death{.at = WallTime(std::chrono::microseconds(record.ended_at)), .status = record.status};
    }
  }
  return tasks;
}

}  // namespace

std::string steps_folder(const std::string& run_dir) { return run_dir + "/" + abi::steps_folder_name; }

Result<Step> parse_step_file(std::string_view contents) {
  const auto header = header_of(contents);
  if (!header) return failure(header.error());
  const auto label = checked_name(header->label);
  const auto id = checked_name(header->id);
  if (!label || !id) return failure("it does not name a job and a step");
  if (header->size > abi::most_step_tasks) {
    return failure(fmt::format("its step has more than {} tasks", abi::most_step_tasks));
  }
  auto tasks = tasks_of(*header, contents.substr(header->header_bytes));
  if (!tasks) return failure(tasks.error());
  return Step{.job = {header->job, header->restart},
              .label = *label,
              .id = *id,
              .script = (header->flags & abi::step_is_script) != 0,
              .uid = header->uid,
              .gid = header->gid,
              .choices = choices_of(header->choices),
              .keeper = {header->keeper_pid, header->keeper_start_ticks},
              .size = static_cast<std::int32_t>(header->size),
              .tasks = *std::move(tasks),
              .output = std::string(contents.substr(contents.size() - header->output_bytes)),
              .finished = (header->flags & abi::step_has_finished) != 0};
}

}  // namespace hangsight
