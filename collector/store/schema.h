#pragma once

#include <span>
#include <string_view>

#include "store/connection.h"

namespace hangsight {

// Script N takes a database from version N to version N + 1. A released script never changes.
using Migrations = std::span<const std::string_view>;
Migrations migrations();

// Applies the scripts that the database lacks, all or none. A file that is not ours is left as it is.
Result<> migrate(Db& db, Migrations scripts = migrations());

// Fails unless the database is ours and has exactly this release's version.
Result<> check_schema(Db& db);

}  // namespace hangsight
