#pragma once

#include <string>

#include "core/incident.h"
#include "session.h"

namespace hangsight {

struct ExportOptions {
  IncidentId id = 0;
  std::string output;  // incident-ID.db, if empty
  bool anonymous = false;
};

Result<int> export_command(const Session& session, const ExportOptions& options);

}  // namespace hangsight
