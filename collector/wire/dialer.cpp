#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "os/clocks.h"
#include "wire/connection.h"
#include "wire/network.h"
#include "wire/socket.h"

namespace hangsight {
namespace {

using namespace wire;

constexpr Duration first_pause = 100ms;
constexpr Duration longest_pause = 3s;

std::string about(const ServerAddress& address, const std::string& problem) {
  return fmt::format("the server at {}: {}", address_text(address.host, address.port), problem);
}

// So that the agents of a server which restarts do not all call back at one instant.
Duration with_jitter(Duration pause) {
  std::random_device random;
  return Duration(std::uniform_int_distribution(pause.count() / 2, pause.count())(random));
}

class Dialer : public Connection::Owner, public std::enable_shared_from_this<Dialer> {
 public:
  Dialer(Loop& loop, ServerAddress address, LinkHandlers handlers, const WireLimits& limits)
      : loop_(loop), address_(std::move(address)), handlers_(std::move(handlers)), limits_(limits) {}

  ~Dialer() override {
    if (connection_) connection_->drop();
  }

  // The name is looked up afresh each time, so that the server can move.
  void call() {
    loop_.background().run([address = address_] { return look_up(address.host, address.port); },
                           [weak = weak_from_this()](Result<std::vector<Endpoint>> endpoints) {
                             if (const auto self = weak.lock()) self->on_found(std::move(endpoints));
                           });
  }

  Result<Trust> admit(std::uint32_t uid) override {
    if (uid == address_.uid) return Trust::full;
    return failure(
        fmt::format("it runs as uid {}, not {}; if that is intended, set ServerUser", uid, address_.uid));
  }

  void opened(const std::shared_ptr<Connection>& connection) override {
    opened_at_ = monotonic_now();
    call_if_set(handlers_.opened, connection);
  }

  void received(const std::shared_ptr<Connection>& connection, Message message) override {
    call_if_set(handlers_.received, connection, std::move(message));
  }

  void ended(const std::shared_ptr<Connection>& connection, const std::string& reason) override {
    connection_.reset();
    if (!connection->trust()) return call_again(nullptr, reason);
    // A server that hangs up at once is not called any faster than one that is down.
    if (monotonic_now() - opened_at_ > longest_pause) pause_ = first_pause;
    call_again(connection, reason);
  }

 private:
  void on_found(Result<std::vector<Endpoint>> endpoints) {
    if (!endpoints) return call_again(nullptr, endpoints.error() + "; check Server in the configuration");
    untried_ = *std::move(endpoints);
    try_next("it has no address");
  }

  void try_next(std::string problem) {
    const auto self = shared_from_this();  // a handler may end the subscription
    readiness_.reset();
    socket_ = {};
    while (!untried_.empty()) {
      auto socket = start_connecting(untried_.front());
      untried_.erase(untried_.begin());
      if (socket) return await_connection(*std::move(socket));
      problem = socket.error();
    }
    call_again(nullptr, problem + "; check that `hangsightd server` is running there");
  }

  void await_connection(Descriptor socket) {
    socket_ = std::move(socket);
    readiness_.emplace(loop_, socket_.get(), [this] { on_connected(); });
    readiness_->await_output();
    timer_ = loop_.after(limits_.connect_deadline, [this] { try_next("Connection timed out"); });
  }

  void on_connected() {
    const auto self = shared_from_this();
    if (const auto outcome = connect_outcome(socket_); !outcome) return try_next(outcome.error());
    timer_.reset();
    readiness_.reset();
    Descriptor socket = std::move(socket_);
    static const Result<TlsContext> tls = TlsContext::make(Role::client);
    if (!tls) return call_again(nullptr, tls.error());
    connection_ =
        std::make_shared<Connection>(loop_, Terms{*tls, address_.munge_socket, limits_}, weak_from_this());
    connection_->start(std::move(socket));
  }

  void call_again(const LinkPtr& lost, const std::string& reason) {
    timer_ = loop_.after(with_jitter(pause_), [this] { call(); });
    pause_ = std::min(pause_ * 2, longest_pause);
    call_if_set(handlers_.closed, lost, about(address_, reason));
  }

  Loop& loop_;
  ServerAddress address_;
  LinkHandlers handlers_;
  WireLimits limits_;
  Duration pause_ = first_pause;
  Instant opened_at_;
  Subscription timer_;
  std::vector<Endpoint> untried_;
  Descriptor socket_;
  std::optional<Readiness> readiness_;
  std::shared_ptr<Connection> connection_;
};

}  // namespace

Subscription dial(Loop& loop, const ServerAddress& address, LinkHandlers handlers, const WireLimits& limits) {
  auto dialer = std::make_shared<Dialer>(loop, address, std::move(handlers), limits);
  dialer->call();
  return dialer;
}

Result<Message> exchange(const ServerAddress& address, const Message& question, Duration deadline) {
  Loop loop;
  std::optional<Result<Message>> outcome;
  const auto conclude = [&](Result<Message> result) {
    if (!outcome) outcome = std::move(result);
    loop.stop();
  };
  const Subscription timer = loop.after(
      deadline, [&] { conclude(failure(about(address, "no answer within " + clock_text(deadline)))); });
  const Subscription call =
      dial(loop, address,
           {.opened = [&](const LinkPtr& link) { link->send(question); },
            .received = [&](const LinkPtr&, Message answer) { conclude(std::move(answer)); },
            .closed = [&](const LinkPtr&, const std::string& reason) { conclude(failure(reason)); }});
  loop.run();
  return *std::move(outcome);
}

}  // namespace hangsight
