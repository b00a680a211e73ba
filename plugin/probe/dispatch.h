#pragma once

#include "call.h"

namespace hangsight::probe {

// Follows any call, in any state of the process. `caller` is its return address.
int dispatch(std::size_t entry, Call::Arguments& arguments, Word caller);

}  // namespace hangsight::probe
