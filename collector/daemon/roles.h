// Each runs until SIGTERM or SIGINT, and reads the configuration again on SIGHUP.
#pragma once

#include <string>

#include "hangsight/result.h"

namespace hangsight {

Result<> run_server(const std::string& config);
Result<> run_agent(const std::string& config, const std::string& node);

}  // namespace hangsight
