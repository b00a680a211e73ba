#pragma once

#include <cstdint>

#include "store/connection.h"

namespace hangsight {

// A run that is already stored is left as it is.
void write_run(Db& db, const Run& run);
void erase_run(Db& db, std::int64_t row);

}  // namespace hangsight
