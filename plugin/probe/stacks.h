// Saves what is needed to name a stack later, when the process may be gone.
#pragma once

#include "hangsight/abi/page.h"

namespace hangsight::probe {

// The calling stack, without the probe's own frames.
abi::Returns calling_stack();

// Brings the page's list of loaded objects up to date.
void save_modules();

}  // namespace hangsight::probe
