// The count of communicators, in all and by the stack that made them. Needs the TableLock.
#pragma once

#include "tables.h"

namespace hangsight::probe {

// Row 0, which has no stack, takes what does not fit.
Slot creation_site(abi::CallId call, const abi::Returns& stack);

void count_created(Slot site);
void count_null(Slot site);
void count_freed(Slot site);

}  // namespace hangsight::probe
