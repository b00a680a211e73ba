// Databases that are made to be taken elsewhere. Each is one file, for its owner alone, and never replaces
// one.
#pragma once

#include <string>

#include "store/store.h"

namespace hangsight {

// A consistent copy, made while the server goes on writing.
Result<> back_up(Store& store, const std::string& path);

// A database that holds this one incident, under the same id.
Result<> export_report(const Report& report, const std::string& path);

// Leaves out who ran the job and what it printed, cuts paths to their last part, and renumbers the nodes.
Report anonymised(Report report);

}  // namespace hangsight
