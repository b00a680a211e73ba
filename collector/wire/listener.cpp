#include <fmt/core.h>
#include <sys/resource.h>

#include <map>
#include <set>

#include "wire/connection.h"
#include "wire/network.h"
#include "wire/socket.h"

namespace hangsight {
namespace {

using namespace wire;

constexpr Duration accept_pause = 100ms;

// The usual soft limit of 1,024 is less than one descriptor for each node of a large cluster.
void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

class Listener : public Connection::Owner, public std::enable_shared_from_this<Listener> {
 public:
  Listener(Loop& loop, Terms terms, Descriptor socket, std::function<bool(std::uint32_t)> trusted,
           LinkHandlers handlers)
      : loop_(loop),
        terms_(std::move(terms)),
        trusted_(std::move(trusted)),
        handlers_(std::move(handlers)),
        socket_(std::move(socket)),
        readiness_(loop, socket_.get(), [this] { accept_one(); }) {
    readiness_.await_input();
  }

  ~Listener() override {
    for (const auto& [connection, host] : hosts_) connection->drop();
  }

  Result<Trust> admit(std::uint32_t uid) override {
    if (trusted_(uid)) return Trust::full;
    const std::size_t most = terms_.limits.links_per_untrusted_uid;
    if (untrusted_uids_.count(uid) < most) return Trust::limited;
    return failure(fmt::format("uid {} already has {} connections; try again when one has ended", uid, most));
  }

  void opened(const std::shared_ptr<Connection>& connection) override {
    handshakes_.erase(handshakes_.find(hosts_.at(connection)));
    if (connection->trust() == Trust::limited) untrusted_uids_.insert(connection->peer_uid());
    call_if_set(handlers_.opened, connection);
  }

  void received(const std::shared_ptr<Connection>& connection, Message message) override {
    call_if_set(handlers_.received, connection, std::move(message));
  }

  void ended(const std::shared_ptr<Connection>& connection, const std::string& reason) override {
    const std::string host = hosts_.extract(connection).mapped();
    if (!connection->trust()) {
      handshakes_.erase(handshakes_.find(host));
      return report_refusal(host, reason);
    }
    if (connection->trust() == Trust::limited) {
      untrusted_uids_.erase(untrusted_uids_.find(connection->peer_uid()));
    }
    call_if_set(handlers_.closed, connection, reason);
  }

 private:
  void accept_one() {
    const auto self = shared_from_this();  // a handler may end the subscription
    if (handshakes_.size() >= terms_.limits.handshakes) return pause();
    auto caller = accept_caller(socket_);
    const bool failed_before = std::exchange(failing_, !caller);
    if (!caller) {
      // Out of descriptors, the socket stays readable: without a pause this would spin.
      pause();
      if (!failed_before) call_if_set(handlers_.closed, nullptr, caller.error());
      return;
    }
    readiness_.await_input();
    if (*caller) greet(**std::move(caller));
  }

  void pause() {
    pause_ = loop_.after(accept_pause, [this] { readiness_.await_input(); });
  }

  void greet(Caller caller) {
    if (handshakes_.count(caller.host) >= terms_.limits.handshakes_per_host) {
      return report_refusal(caller.host, "too many of its handshakes are unfinished");
    }
    const auto connection = std::make_shared<Connection>(loop_, terms_, weak_from_this());
    handshakes_.insert(caller.host);
    hosts_.emplace(connection, caller.host);
    connection->start(std::move(caller.socket));
  }

  void report_refusal(const std::string& host, const std::string& reason) const {
    call_if_set(handlers_.closed, nullptr, fmt::format("refused a caller at {}: {}", host, reason));
  }

  Loop& loop_;
  Terms terms_;
  std::function<bool(std::uint32_t)> trusted_;
  LinkHandlers handlers_;
  Descriptor socket_;
  Readiness readiness_;
  Subscription pause_;
  bool failing_ = false;
  std::map<std::shared_ptr<Connection>, std::string> hosts_;
  std::multiset<std::string> handshakes_;        // the host of each that is unfinished
  std::multiset<std::uint32_t> untrusted_uids_;  // once for each open link
};

}  // namespace

Result<Subscription> listen(Loop& loop, const ServerAddress& address,
                            std::function<bool(std::uint32_t)> trusted, LinkHandlers handlers,
                            const WireLimits& limits) {
  const auto tls = TlsContext::make(Role::server);
  if (!tls) return failure(tls.error());
  auto socket = open_listener(address.host, address.port);
  if (!socket) {
    return failure(fmt::format("cannot listen on {}: {}; check Server, and that no other server is running",
                               address_text(address.host, address.port), socket.error()));
  }
  raise_descriptor_limit();
  return std::make_shared<Listener>(loop, Terms{*tls, address.munge_socket, limits}, *std::move(socket),
                                    std::move(trusted), std::move(handlers));
}

}  // namespace hangsight
