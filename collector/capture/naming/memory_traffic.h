#pragma once

#include "capture/kernel/process_copy.h"

namespace hangsight {

// Traffic through shared memory has no counter, but it shows as a thread that is found copying.
// `thread` has a stack in `stacks` for each of `samples`.
Traffic memory_traffic(const Thread& thread, const std::vector<StackCopy>& samples,
                       const std::vector<Stack>& stacks);

// Movement anywhere is movement, and it takes stillness everywhere to be still.
Traffic either(Traffic one, Traffic other);

}  // namespace hangsight
