#pragma once

#include "mpi_library.h"

namespace hangsight::probe {

using Entries = decltype(real_entries);

// The address of the wrapper for each entry point.
void list_wrappers(Entries& wrappers);

}  // namespace hangsight::probe
