// The event loop. Every callback runs on the thread that called run().
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

#include "core/clock.h"

namespace hangsight {

// Destroying it ends the timer or watch that it came from, even from inside the callback.
// It must not outlive its loop.
using Subscription = std::shared_ptr<void>;

class Lane;

class Loop {
 public:
  Loop();
  ~Loop();

  // Returns after stop(), and may then be called again.
  void run();
  // These two may be called from any thread.
  void stop();
  void post(std::function<void()> callback);

  [[nodiscard]] Subscription after(Duration delay, std::function<void()> callback);
  [[nodiscard]] Subscription every(Duration period, std::function<void()> callback);
  [[nodiscard]] Subscription on_signal(int number, std::function<void()> callback);
  // Calls back for as long as there is something to read. The descriptor stays the caller's, becomes
  // non-blocking, and must stay open for as long as the subscription lasts.
  [[nodiscard]] Subscription on_readable(int descriptor, std::function<void()> callback);

  // For calls that may hang, as to munged or a name server. The loop's end does not wait for them, so they
  // must own all that they use.
  Lane& background();

 private:
  friend class Readiness;
  struct Context;
  std::unique_ptr<Context> context_;
};

// Calls back once for each request, when a descriptor is ready. It must go before the descriptor is closed.
class Readiness {
 public:
  Readiness(Loop& loop, int descriptor, std::function<void()> callback);
  Readiness(const Readiness&) = delete;
  ~Readiness();

  // Asking again before the callback has come changes nothing.
  void await_input();
  void await_output();

 private:
  class Watch;
  std::shared_ptr<Watch> watch_;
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

  // Lets the lane be destroyed without waiting for the work that has begun.
  void abandon();

 private:
  void submit(std::function<std::function<void()>()> work);

  class Threads;
  std::shared_ptr<Threads> threads_;
};

}  // namespace hangsight
