// The event loop. Every callback runs on the thread that called run().
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

#include "core/clock.h"

namespace hangsight {

// Destroying it ends the timer or watch that it came from, even from inside the callback.
using Subscription = std::shared_ptr<void>;

class Loop {
 public:
  Loop();
  ~Loop();

  void run();
  // These two may be called from any thread.
  void stop();
  void post(std::function<void()> callback);

  [[nodiscard]] Subscription after(Duration delay, std::function<void()> callback);
  [[nodiscard]] Subscription every(Duration period, std::function<void()> callback);
  [[nodiscard]] Subscription on_signal(int number, std::function<void()> callback);
  // Calls back for as long as there is something to read. The descriptor stays the caller's.
  [[nodiscard]] Subscription on_readable(int descriptor, std::function<void()> callback);

  struct Context;
  Context& context() { return *context_; }

 private:
  std::unique_ptr<Context> context_;
};

// Threads for work that blocks. With one thread, work is done in the order given.
// Destroying it waits for the work that has begun, and drops the rest and all results.
class Lane {
 public:
  Lane(Loop& loop, std::size_t threads);
  ~Lane();

  // Runs work() on a thread of the lane, and then done(result) on the loop.
  template <class Work, class Done>
  void run(Work work, Done done) {
    submit([work = std::move(work), done = std::move(done)]() mutable -> std::function<void()> {
      return [done = std::move(done), result = work()]() mutable { done(std::move(result)); };
    });
  }

 private:
  void submit(std::function<std::function<void()>()> work);

  struct Threads;
  std::unique_ptr<Threads> threads_;
};

}  // namespace hangsight
