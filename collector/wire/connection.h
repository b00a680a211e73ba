// A channel that becomes a link once each end has shown its credential. The client shows its own first, so
// that a stranger costs the server one call to munged at most. The server answers with its own, or says why
// not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "wire/channel.h"
#include "wire/limits.h"
#include "wire/link.h"

namespace hangsight::wire {

enum class Trust { limited, full };

// What all the connections of one listener or dialer share.
struct Terms {
  TlsContext tls;
  std::string munge_socket;
  WireLimits limits;
};

class Connection : public Link, public std::enable_shared_from_this<Connection> {
 public:
  // Whoever made the connection. It hears nothing after ended(), and must call drop() if it goes first.
  class Owner {
   public:
    virtual ~Owner() = default;
    // Success is followed by opened().
    virtual Result<Trust> admit(std::uint32_t uid) = 0;
    virtual void opened(const std::shared_ptr<Connection>& connection) = 0;
    virtual void received(const std::shared_ptr<Connection>& connection, Message message) = 0;
    virtual void ended(const std::shared_ptr<Connection>& connection, const std::string& reason) = 0;
  };

  Connection(Loop& loop, Terms terms, std::weak_ptr<Owner> owner);
  void start(Descriptor socket);
  void drop();

  // Empty until it has opened.
  std::optional<Trust> trust() const { return trust_; }

  void send(Message message) override;
  void close() override;
  std::uint32_t peer_uid() const override { return peer_uid_; }

 private:
  struct Introduction {
    std::uint32_t uid = 0;
    std::string reply;  // the server's credential
  };

  template <class Work, class Done>
  void ask_munged(const Work& work, const Done& done);

  void on_secured(const std::string& binding);
  void on_greeting(const Message& greeting);
  void on_introduced(const Result<Introduction>& introduction);
  void on_message(Message message);
  void on_ended(const std::string& reason);
  void refuse(const std::string& reason);
  void set_deadline();
  bool is_server() const { return terms_.tls.role() == Role::server; }

  Loop& loop_;
  Terms terms_;
  std::weak_ptr<Owner> owner_;
  std::shared_ptr<Channel> channel_;  // null once it has ended
  Subscription deadline_;
  std::string binding_;
  std::optional<Trust> trust_;
  std::uint32_t peer_uid_ = UINT32_MAX;
  std::size_t unanswered_ = 0;
};

}  // namespace hangsight::wire
