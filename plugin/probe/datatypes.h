// The sizes of datatypes. To ask MPI about a bad handle would change the error that the user sees, so it
// is asked only about handles that it has accepted.
#pragma once

#include "tables.h"

namespace hangsight::probe {

// 0 if it is not known. Needs the TableLock.
inline std::int64_t type_size(Word type) { return tables->type_sizes[tables->type_sizes.find(type)]; }

[[gnu::cold, gnu::noinline]] void learn_type(Word type);
void learn_predefined_types();
void forget_type(Word type);

}  // namespace hangsight::probe
