#pragma once

#include "capture/kernel/stack_copy.h"
#include "core/process.h"

namespace hangsight {

// Stops one thread with ptrace, copies its registers and stack, and lets it go as it was found.
// Blocks for as long as the thread is in state D. The kernel lets it go if the caller dies meanwhile.
Result<StackCopy> stop_and_copy(Tid id, const ProcessMemory& memory);

}  // namespace hangsight
