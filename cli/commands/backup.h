#pragma once

#include <string>

#include "session.h"

namespace hangsight {

Result<int> backup_command(const Session& session, const std::string& path);

}  // namespace hangsight
