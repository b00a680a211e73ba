#pragma once

#include <optional>
#include <string>

#include "render/report.h"
#include "session.h"

namespace hangsight {

enum class ShowFormat { text, json, html, folded, dot };

struct ShowRequest {
  std::optional<IncidentId> id;
  std::string job;  // with no id, its latest incident is shown
  ShowFormat format = ShowFormat::text;
  std::string page;  // the file for ShowFormat::html, or "-"
  Depth depth;
};

Result<int> show(const Session& session, const ShowRequest& request);

}  // namespace hangsight
