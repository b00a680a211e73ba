#pragma once

#include <string>

#include "render/table.h"
#include "session.h"

namespace hangsight {

struct SummaryOptions {
  std::string by = "week";
  std::string start;
  std::string end;
  std::string html;  // the page to write, in place of a table
  TableStyle style;
};

Result<int> summary_command(const Session& session, const SummaryOptions& options);

}  // namespace hangsight
