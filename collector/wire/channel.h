// Messages over TLS on the loop, with a peer that is not yet known.
#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>

#include "wire/frame.h"
#include "wire/loop.h"
#include "wire/tls.h"

namespace hangsight::wire {

// No method calls an event before it returns.
class Channel : public std::enable_shared_from_this<Channel> {
 public:
  struct Events {
    std::function<void(const std::string& binding)> secured;
    std::function<void(Message)> received;
    std::function<void(const std::string& reason)> ended;  // the last event
  };

  static std::shared_ptr<Channel> start(Loop& loop, const TlsContext& context, Descriptor socket,
                                        Events events);
  Channel(Loop& loop, const TlsContext& context, Descriptor socket, Events events);

  // Nothing is read before the first receive(), or after pause().
  void receive(std::size_t longest_body);
  void pause() { longest_body_.reset(); }

  void send(const Message& message, std::size_t longest_body);
  std::size_t backlog() const { return backlog_; }

  // Sends what is queued, and ends when the peer has closed too. Closing at once could reset the connection
  // and lose the last message.
  void finish(std::string reason);
  void abort(std::string reason);
  // Ends with no further event.
  void drop() { state_ = State::ended; }

 private:
  enum class State { securing, open, finishing, failed, ended };

  void advance_soon();
  void advance();
  Result<> secure();
  Result<> write_some();
  Result<> read_some();
  bool must_wait(const TlsProgress& progress);
  bool reading() const { return state_ == State::finishing || (state_ == State::open && longest_body_); }

  Loop& loop_;
  Events events_;
  TlsStream stream_;
  Readiness readiness_;
  State state_ = State::securing;
  std::string reason_;
  bool scheduled_ = false;

  FrameReader reader_;
  std::optional<std::size_t> longest_body_;

  std::list<std::string> queue_;
  std::size_t sent_of_first_ = 0;
  std::size_t backlog_ = 0;
  Result<> output_;  // OpenSSL forbids another write once one has failed
};

}  // namespace hangsight::wire
