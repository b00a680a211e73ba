#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/clock.h"
#include "hangsight/result.h"

namespace hangsight {

struct Command {
  std::vector<std::string> arguments;  // no shell sees them; the first is looked up in PATH
  std::string input;
  std::vector<std::string> environment;  // NAME=VALUE overrides ours, and NAME alone removes it
  Duration deadline = 30s;
  std::size_t most_output = std::size_t{64} << 20;
};

struct CommandResult {
  int status = 0;        // as from wait()
  bool cut_off = false;  // its process group was killed, at the deadline or for too much output
  std::string output;
  std::string errors;
  bool succeeded() const { return status == 0 && !cut_off; }
};

// Fails only if the command cannot be started.
Result<CommandResult> run_command(const Command& command);

// The output of a command that succeeds, or else one line that says how it failed.
Result<std::string> output_of(const Command& command);

}  // namespace hangsight
