// The system calls in which a thread can sleep, and what their arguments say about that sleep.
#pragma once

#include <cstddef>
#include <string_view>

#include "capture/kernel/thread_look.h"

namespace hangsight {

enum class TimeoutForm { none, milliseconds, timespec, timeval, wall_deadline, by_futex_operation, by_clock };

enum class FileForm { none, descriptor, locked_descriptor, path, path_at, poll_list, select_sets };

// Whether the call goes on unchanged after a stop: no EINTR, no short count, no longer timeout, no lost
// place in a queue.
enum class Restart { unsafe, clean, clean_on_pipe };

struct BlockingCall {
  std::int64_t number = 0;
  std::string_view name;
  Activity activity = Activity::unknown;  // when it has no timeout
  FileForm file = FileForm::none;         // always from the first argument on
  Restart restart = Restart::unsafe;
  TimeoutForm timeout = TimeoutForm::none;
  std::size_t timeout_argument = 0;
};

// A call that is not in the table has no name, and its activity is unknown.
BlockingCall blocking_call(const SystemCall& call);

}  // namespace hangsight
