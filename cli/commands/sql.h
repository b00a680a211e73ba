#pragma once

#include <string>

#include "render/table.h"
#include "session.h"

namespace hangsight {

struct SqlOptions {
  std::string query;
  TableStyle style;
};

Result<int> sql_command(const Session& session, const SqlOptions& options);

}  // namespace hangsight
