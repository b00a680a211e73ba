#pragma once

#include <memory>

#include "capture/kernel/stack_copy.h"
#include "core/process.h"

namespace hangsight {

// Has the kernel copy a running thread's registers and stack from a timer interrupt, as a profiler does.
// A stop would cut short a large write to a pipe or a socket that the thread is in the middle of; this
// cannot.
class TimerSample {
 public:
  // None where the kernel does not allow perf events.
  static std::optional<TimerSample> request(Tid id);

  // None until the thread has had some time on a CPU.
  std::optional<StackCopy> await(Duration patience) const;

 private:
  struct Unmap {
    void operator()(char* buffer) const;
  };

  Descriptor event_;
  std::unique_ptr<char, Unmap> buffer_;
};

}  // namespace hangsight
