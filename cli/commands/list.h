#pragma once

#include <optional>
#include <string>

#include "render/table.h"
#include "session.h"
#include "store/questions.h"

namespace hangsight {

struct ListOptions {
  ListQuestion filters;  // as typed: nodes are still in ranges, and names are not yet checked
  bool all_users = false;
  std::string start;
  std::string end;
  std::optional<std::uint32_t> limit;
  TableStyle style;
};

Result<int> list_command(const Session& session, const ListOptions& options);

}  // namespace hangsight
