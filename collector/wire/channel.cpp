#include "wire/channel.h"

#include <algorithm>
#include <array>

namespace hangsight::wire {
namespace {

constexpr std::size_t tls_record_bytes = 16384;
// So that one busy peer cannot keep the loop from the others.
constexpr int calls_per_turn = 64;

}  // namespace

std::shared_ptr<Channel> Channel::start(Loop& loop, const TlsContext& context, Descriptor socket,
                                        Events events) {
  auto channel = std::make_shared<Channel>(loop, context, std::move(socket), std::move(events));
  channel->advance_soon();
  return channel;
}

Channel::Channel(Loop& loop, const TlsContext& context, Descriptor socket, Events events)
    : loop_(loop),
      events_(std::move(events)),
      stream_(context, std::move(socket)),
      readiness_(loop, stream_.descriptor(), [this] { advance(); }) {}

void Channel::receive(std::size_t longest_body) {
  longest_body_ = longest_body;
  advance_soon();
}

void Channel::send(const Message& message, std::size_t longest_body) {
  if (state_ != State::open || !output_) return;
  auto bytes = framed(message, longest_body);
  if (!bytes) return abort(bytes.error());
  backlog_ += bytes->size();
  queue_.push_back(*std::move(bytes));
  if (queue_.size() > 1) return;
  output_ = write_some();
  if (!output_) advance_soon();
}

void Channel::finish(std::string reason) {
  if (state_ != State::open) return;
  state_ = State::finishing;
  reason_ = std::move(reason);
  advance_soon();
}

void Channel::abort(std::string reason) {
  if (state_ == State::failed || state_ == State::ended) return;
  if (state_ != State::finishing) reason_ = std::move(reason);
  state_ = State::failed;
  advance_soon();
}

void Channel::advance_soon() {
  if (std::exchange(scheduled_, true)) return;
  loop_.post([weak = weak_from_this()] {
    if (const auto self = weak.lock()) {
      self->scheduled_ = false;
      self->advance();
    }
  });
}

void Channel::advance() {
  const auto self = shared_from_this();  // an event may release its owner's pointer
  Result<> outcome;
  if (state_ == State::securing) outcome = secure();
  if (state_ == State::open || state_ == State::finishing) {
    if (output_) output_ = write_some();
    // Even when writing has failed: the peer's last words may say why.
    outcome = read_some();
    if (outcome) outcome = output_;
  }
  if (!outcome) abort(outcome.error());
  if (state_ == State::failed) {
    state_ = State::ended;
    events_.ended(reason_);
  }
}

bool Channel::must_wait(const TlsProgress& progress) {
  if (progress.awaits == TlsProgress::Awaits::input) readiness_.await_input();
  if (progress.awaits == TlsProgress::Awaits::output) readiness_.await_output();
  return progress.awaits != TlsProgress::Awaits::nothing;
}

Result<> Channel::secure() {
  const auto progress = stream_.shake_hands();
  if (!progress) return failure(progress.error());
  if (must_wait(*progress)) return {};
  const auto binding = stream_.binding();
  if (!binding) return failure(binding.error());
  state_ = State::open;
  events_.secured(*binding);
  return {};
}

Result<> Channel::write_some() {
  for (int calls = 0; !queue_.empty(); ++calls) {
    if (calls == calls_per_turn) {
      advance_soon();
      return {};
    }
    const auto progress = stream_.write(std::string_view(queue_.front()).substr(sent_of_first_));
    if (!progress) return failure(progress.error());
    if (must_wait(*progress)) return {};
    backlog_ -= progress->bytes;
    sent_of_first_ += progress->bytes;
    if (sent_of_first_ == queue_.front().size()) {
      queue_.pop_front();
      sent_of_first_ = 0;
    }
  }
  if (state_ == State::finishing) stream_.end_output();
  return {};
}

Result<> Channel::read_some() {
  std::array<char, tls_record_bytes> block;
  for (int calls = 0; reading(); ++calls) {
    if (calls == calls_per_turn) {
      advance_soon();
      return {};
    }
    const bool discarding = state_ == State::finishing;
    const std::size_t wanted = discarding ? block.size() : std::min(block.size(), reader_.wanted());
    const auto progress = stream_.read({block.data(), wanted});
    if (!progress) return failure(progress.error());
    if (must_wait(*progress)) return {};
    if (discarding) continue;
    auto message = reader_.take({block.data(), progress->bytes}, *longest_body_);
    if (!message) return failure(message.error());
    if (*message) events_.received(**std::move(message));
  }
  return {};
}

}  // namespace hangsight::wire
