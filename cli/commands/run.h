#pragma once

#include <string>
#include <vector>

#include "core/settings.h"
#include "session.h"

namespace hangsight {

struct RunRequest {
  Settings settings;  // its timeout, silence limit and mode
  std::vector<std::string> command;
};

// Watches one command with an agent and a server in this process, and returns the status to exit with.
Result<int> run(const Session& session, RunRequest request);

}  // namespace hangsight
