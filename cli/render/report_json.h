#pragma once

#include <string>

#include "core/report.h"

namespace hangsight {

// What `show --json` prints. Users' scripts read it, so a field may be added and never renamed.
std::string report_json(const Report& report);

}  // namespace hangsight
