#pragma once

#include <future>
#include <optional>
#include <thread>
#include <utility>

#include "core/clock.h"

namespace hangsight {

// Work that may block in the kernel for ever, as on a mount that hangs. It gets a thread of its own, which
// is left behind if it is late. So the work must own all that it uses, and the program must end by _exit.
template <class T>
class Errand {
 public:
  template <class Work>
  explicit Errand(Work work) {
    std::packaged_task<T()> task(std::move(work));
    result_ = task.get_future();
    thread_ = std::thread(std::move(task));
  }
  Errand(Errand&&) noexcept = default;
  Errand& operator=(Errand&&) = delete;
  ~Errand() {
    if (thread_.joinable()) thread_.detach();
  }

  // May be called once.
  std::optional<T> result_by(Instant deadline) {
    if (result_.wait_until(deadline) != std::future_status::ready) return std::nullopt;
    thread_.join();
    return result_.get();
  }

 private:
  std::future<T> result_;
  std::thread thread_;
};

}  // namespace hangsight
