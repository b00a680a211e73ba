#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/questions.h"

namespace hangsight {

struct SummaryPage {
  std::string scope;  // "all jobs, from 2026-12-01T00:00:00"
  Summary weeks;
  std::vector<Total> kinds;
  std::optional<std::vector<NodeRecord>> nodes;  // only for admins
};

// One HTML file with no script, which needs no network.
std::string summary_page(const SummaryPage& page);

}  // namespace hangsight
