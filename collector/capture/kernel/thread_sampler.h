// Takes the samples of one thread, in the least intrusive way that its state allows.
#pragma once

#include <vector>

#include "capture/kernel/activity.h"
#include "capture/kernel/stack_copy.h"

namespace hangsight {

struct ThreadCopy {
  Thread thread;  // with no stacks yet
  std::vector<StackCopy> samples;
};

class ThreadSampler {
 public:
  ThreadSampler(Pid pid, ThreadLook first, Thread thread, const ProcessMemory& memory);

  // Returns the number of bytes copied.
  Result<std::size_t> sample(Instant deadline);

  // /proc shows only two registers, and code without optimisation needs a third to be unwound. This gets them
  // all if the thread has not stirred since the first look, and would not notice a stop. Call it last, since
  // it wakes the thread for a moment.
  void complete_registers();

  ThreadCopy finish() && { return std::move(copy_); }

 private:
  std::optional<ThreadLook> look_again();
  std::optional<StackCopy> copy_resting(const RestingPlace& place);
  Result<std::optional<StackCopy>> copy_running(Instant deadline);
  Result<std::optional<StackCopy>> stop_running(Instant deadline);

  Pid pid_;
  ThreadLook first_;
  const ProcessMemory* memory_;
  ThreadCopy copy_;
  Instant first_seen_;
};

}  // namespace hangsight
