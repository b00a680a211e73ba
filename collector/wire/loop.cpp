// The only file that includes Asio.
#include "wire/loop.h"

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <csignal>
#include <optional>

namespace hangsight {
namespace {

constexpr std::size_t background_threads = 4;

// Asio may already have queued a completion when its source is destroyed, so completions hold a weak pointer.
template <class Source, class Action>
auto while_alive(Source& source, Action action) {
  return [weak = source.weak_from_this(), action](const asio::error_code& error, auto...) {
    const auto alive = weak.lock();
    if (alive && error != asio::error::operation_aborted) action(*alive);
  };
}

class Timer : public std::enable_shared_from_this<Timer> {
 public:
  Timer(asio::io_context& io, std::optional<Duration> period, std::function<void()> callback)
      : timer_(io), period_(period), callback_(std::move(callback)) {}

  void wait(Duration delay) {
    timer_.expires_after(delay);
    timer_.async_wait(while_alive(*this, [](Timer& self) {
      // Counted from now, so that a process which was stopped does not catch up in a burst.
      if (self.period_) self.wait(*self.period_);
      self.callback_();
    }));
  }

 private:
  asio::steady_timer timer_;
  std::optional<Duration> period_;
  std::function<void()> callback_;
};

class SignalWatch : public std::enable_shared_from_this<SignalWatch> {
 public:
  SignalWatch(asio::io_context& io, int number, std::function<void()> callback)
      : signals_(io, number), callback_(std::move(callback)) {
    // Asio's handler would make the system calls that it interrupts fail.
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    action.sa_flags |= SA_RESTART;
    sigaction(number, &action, nullptr);
  }

  void wait() {
    signals_.async_wait(while_alive(*this, [](SignalWatch& self) {
      self.wait();
      self.callback_();
    }));
  }

 private:
  asio::signal_set signals_;
  std::function<void()> callback_;
};

}  // namespace

struct Loop::Context {
  asio::io_context io;
  asio::executor_work_guard<asio::io_context::executor_type> runs_even_when_idle{io.get_executor()};
  std::optional<Lane> background;
};

class Readiness::Watch : public std::enable_shared_from_this<Watch> {
 public:
  using Stream = asio::posix::stream_descriptor;

  Watch(asio::io_context& io, int descriptor, std::function<void()> callback)
      : stream_(io, descriptor), callback_(std::move(callback)) {}

  void release() { stream_.release(); }

  void wait(Stream::wait_type event) {
    if (std::exchange(awaits(event), true)) return;
    stream_.async_wait(event, while_alive(*this, [event](Watch& self) {
                         self.awaits(event) = false;
                         self.callback_();
                       }));
  }

 private:
  bool& awaits(Stream::wait_type event) {
    return event == Stream::wait_read ? awaits_input_ : awaits_output_;
  }

  Stream stream_;
  std::function<void()> callback_;
  bool awaits_input_ = false;
  bool awaits_output_ = false;
};

Readiness::Readiness(Loop& loop, int descriptor, std::function<void()> callback)
    : watch_(std::make_shared<Watch>(loop.context_->io, descriptor, std::move(callback))) {}

Readiness::~Readiness() { watch_->release(); }

void Readiness::await_input() { watch_->wait(Watch::Stream::wait_read); }

void Readiness::await_output() { watch_->wait(Watch::Stream::wait_write); }

Loop::Loop() : context_(std::make_unique<Context>()) {}

Loop::~Loop() {
  if (context_->background) context_->background->abandon();
}

void Loop::run() {
  context_->io.run();
  context_->io.restart();
}

void Loop::stop() { context_->io.stop(); }

void Loop::post(std::function<void()> callback) { asio::post(context_->io, std::move(callback)); }

Subscription Loop::after(Duration delay, std::function<void()> callback) {
  auto timer = std::make_shared<Timer>(context_->io, std::nullopt, std::move(callback));
  timer->wait(delay);
  return timer;
}

Subscription Loop::every(Duration period, std::function<void()> callback) {
  auto timer = std::make_shared<Timer>(context_->io, period, std::move(callback));
  timer->wait(period);
  return timer;
}

Subscription Loop::on_signal(int number, std::function<void()> callback) {
  auto watch = std::make_shared<SignalWatch>(context_->io, number, std::move(callback));
  watch->wait();
  return watch;
}

Subscription Loop::on_readable(int descriptor, std::function<void()> callback) {
  auto readiness = std::make_shared<std::optional<Readiness>>();
  readiness->emplace(*this, descriptor, [weak = std::weak_ptr(readiness), callback = std::move(callback)] {
    callback();
    // Only now, or input that the callback has just taken would be reported again.
    if (const auto alive = weak.lock()) (*alive)->await_input();
  });
  (*readiness)->await_input();
  return readiness;
}

Lane& Loop::background() {
  if (!context_->background) context_->background.emplace(*this, background_threads);
  return *context_->background;
}

}  // namespace hangsight
