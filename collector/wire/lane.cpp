#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "wire/loop.h"

namespace hangsight {
namespace {

// Signals are for the loop's thread. Faults stay open, for debuggers and sanitizers.
void block_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&signals, fault);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

// Shared with the threads, which outlive an abandoned lane.
class Lane::Threads : public std::enable_shared_from_this<Threads> {
 public:
  using Work = std::function<std::function<void()>()>;

  explicit Threads(Loop& loop) : loop_(loop) {}

  void start_one() {
    threads_.emplace_back([self = shared_from_this()] {
      block_signals();
      while (const Work work = self->next()) self->deliver(work());
    });
  }

  void submit(Work work) {
    const std::lock_guard lock(mutex_);
    if (ended_) return;
    waiting_.push_back(std::move(work));
    changed_.notify_one();
  }

  // Returns whether any work is still being done.
  bool end() {
    std::deque<Work> dropped;
    const std::lock_guard lock(mutex_);
    ended_ = true;
    dropped.swap(waiting_);
    changed_.notify_all();
    return busy_ > 0;
  }

  void join() {
    for (std::thread& thread : std::exchange(threads_, {})) thread.join();
  }

  void detach() {
    for (std::thread& thread : std::exchange(threads_, {})) thread.detach();
  }

 private:
  Work next() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return ended_ || !waiting_.empty(); });
    if (ended_) return {};
    Work work = std::move(waiting_.front());
    waiting_.pop_front();
    ++busy_;
    return work;
  }

  void deliver(std::function<void()> done) {
    const std::lock_guard lock(mutex_);
    --busy_;
    if (ended_) return;
    loop_.post([self = shared_from_this(), done = std::move(done)] {
      if (!self->has_ended()) done();
    });
  }

  bool has_ended() {
    const std::lock_guard lock(mutex_);
    return ended_;
  }

  Loop& loop_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Work> waiting_;
  std::size_t busy_ = 0;
  bool ended_ = false;
};

Lane::Lane(Loop& loop, std::size_t threads) : threads_(std::make_shared<Threads>(loop)) {
  for (std::size_t i = 0; i < threads; ++i) threads_->start_one();
}

Lane::~Lane() {
  threads_->end();
  threads_->join();
}

void Lane::abandon() {
  if (threads_->end()) threads_->detach();
}

void Lane::submit(std::function<std::function<void()>()> work) { threads_->submit(std::move(work)); }

}  // namespace hangsight
