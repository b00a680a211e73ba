#pragma once

#include <string>

#include "render/table.h"
#include "session.h"

namespace hangsight {

struct NodesOptions {
  std::string start;
  TableStyle style;
};

Result<int> nodes_command(const Session& session, const NodesOptions& options);

}  // namespace hangsight
