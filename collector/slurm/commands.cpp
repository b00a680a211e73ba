#include "slurm/commands.h"

#include <fmt/core.h>
#include <unistd.h>

#include <random>

#include "os/command.h"

namespace hangsight::slurm {
namespace {

// These variables filter, reformat or redirect the commands, and SCANCEL_INTERACTIVE makes one wait.
std::vector<std::string> neutral_environment() {
  std::vector<std::string> changes{"SLURM_TIME_FORMAT=%s", "TZ=UTC", "SLURM_CLUSTERS", "SLURM_BITSTR_LEN"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    for (const std::string_view prefix : {"SQUEUE_", "SINFO_", "SCANCEL_", "SCONTROL_"}) {
      if (variable.starts_with(prefix)) changes.emplace_back(variable.substr(0, variable.find('=')));
    }
  }
  return changes;
}

// A job's name or comment can hold any separator that its owner can foresee.
std::string fresh_separator() {
  std::random_device random;
  return fmt::format("<{:08x}{:08x}>", random(), random());
}

}  // namespace

Result<std::string> ask(std::vector<std::string> arguments) {
  return output_of({.arguments = std::move(arguments), .environment = neutral_environment()});
}

Result<> order(std::vector<std::string> arguments) {
  return ask(std::move(arguments)).map([](const std::string&) {});
}

bool says_no_such_job(std::string_view error) {
  return error.find("Invalid job id specified") != std::string_view::npos;
}

Result<std::vector<Row>> ask_table(std::vector<std::string> arguments,
                                   std::span<const std::string_view> fields) {
  const std::string separator = fresh_separator();
  std::string format;
  for (const std::string_view field : fields) {
    format += fmt::format("{}{}:{}", format.empty() ? "" : ",", field, separator);
  }
  const std::string command = arguments.front();
  arguments.insert(arguments.end(), {"--noheader", "--Format=" + format});
  const auto output = ask(std::move(arguments));
  if (!output) return failure(output.error());

  std::vector<Row> rows;
  for (std::string_view rest = *output; !rest.empty();) {
    Row& row = rows.emplace_back();
    while (row.size() < fields.size()) {
      const std::size_t end = rest.find(separator);
      if (end == std::string_view::npos)
        return failure(command + " printed fewer fields than it was asked for");
      const std::string_view value = rest.substr(0, end);
      row.emplace_back(value == "(null)" || value == "N/A" ? "" : value);
      rest.remove_prefix(end + separator.size());
    }
    if (rest.starts_with('\n')) rest.remove_prefix(1);
  }
  return rows;
}

}  // namespace hangsight::slurm
