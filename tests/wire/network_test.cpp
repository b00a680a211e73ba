#include "wire/network.h"

#include <gmock/gmock.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>

#include <future>

#include "wire/channel.h"
#include "wire/munged.h"
#include "wire/recorder.h"
#include "wire/socket.h"

namespace hangsight {
namespace {

using namespace wire;

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

sockaddr_in6 bound_address(const Descriptor& socket) {
  sockaddr_in6 address{};  // the port is at the same place for IPv4
  socklen_t size = sizeof address;
  getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return address;
}

// Bound but not listening: callers are refused, the kernel gives the port to nobody else, and we can listen.
Descriptor reserve_port() {
  Descriptor holder(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int yes = 1;
  setsockopt(holder.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  const sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  EXPECT_EQ(bind(holder.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  return holder;
}

// Speaks TLS and frames, and leaves the credentials to the test.
struct HandDriven {
  HandDriven(Loop& loop, Role role, Descriptor socket) {
    channel =
        wire::Channel::start(loop, TlsContext::make(role).value(), std::move(socket),
                             {.secured = [this](const std::string& value) { binding = value; },
                              .received = [this](Message message) { messages.push_back(std::move(message)); },
                              .ended = [this](const std::string&) { ended = true; }});
    channel->receive(SIZE_MAX);
    EXPECT_TRUE(run_until(loop, [this] { return !binding.empty(); }));
  }
  void send(const Message& message) const { channel->send(message, SIZE_MAX); }

  std::shared_ptr<wire::Channel> channel;
  std::string binding;
  std::vector<Message> messages;
  bool ended = false;
};

class Network : public testing::Test {
 protected:
  void serve() {
    serving =
        listen(loop, address, [this](std::uint32_t) { return trusted; }, server.handlers(), limits).value();
  }
  void call() { dialing = dial(loop, address, client.handlers(), limits); }
  void link_up() {
    serve();
    call();
    await(client.links);
  }

  template <class Item>
  Item await(const std::vector<Item>& items, std::size_t count = 1) {
    EXPECT_TRUE(run_until(loop, [&] { return items.size() >= count; }));
    return items.at(count - 1);
  }

  Descriptor plain_socket() const {
    const Endpoint endpoint = look_up(address.host, address.port)->front();
    Descriptor caller(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    EXPECT_EQ(connect(caller.get(), reinterpret_cast<const sockaddr*>(&endpoint.address), endpoint.size), 0);
    return caller;
  }

  Descriptor connecting_socket() const {
    return start_connecting(look_up(address.host, address.port)->front()).value();
  }

  Descriptor next_caller(const Descriptor& listener) {
    std::optional<Caller> caller;
    EXPECT_TRUE(run_until(loop, [&] { return caller || (caller = accept_caller(listener).value()); }));
    return std::move(caller.value().socket);
  }

  Message credential(Role role, const std::string& binding) const {
    return {"credential", make_credential(munged.socket(), role, binding).value()};
  }

  Result<Message> ask(const Message& question, Duration deadline = 60s) {
    auto answer = std::async(std::launch::async, [&] { return exchange(address, question, deadline); });
    run_until(loop, [&] { return answer.wait_for(0s) == std::future_status::ready; });
    return answer.get();
  }

  Munged munged;
  Descriptor port = reserve_port();
  ServerAddress address{"127.0.0.1", ntohs(bound_address(port).sin6_port), munged.socket(), geteuid()};
  WireLimits limits{.connect_deadline = 10min, .handshake_deadline = 10min};
  bool trusted = true;
  Loop loop;
  Recorder server;
  Recorder client;
  Subscription serving;
  Subscription dialing;
};

TEST_F(Network, CarriesMessagesOfEverySizeInOrderBothWays) {
  server.echoes = true;
  link_up();
  std::vector<Message> sent;
  for (const std::size_t size : {0, 1, 16384, 16385, 20'000'000, 7}) {
    sent.push_back({std::to_string(size), std::string(size, static_cast<char>(size))});
    client.links[0]->send(sent.back());
  }
  await(client.messages, sent.size());
  EXPECT_TRUE(client.messages == sent);
  EXPECT_EQ(server.links.at(0)->peer_uid(), geteuid());
  EXPECT_EQ(client.links.at(0)->peer_uid(), geteuid());
}

TEST_F(Network, DeliversWhatWasSentBeforeAClose) {
  link_up();
  client.links[0]->send({"unread", std::string(1'000'000, 'u')});
  server.links.at(0)->send({"last", std::string(8'000'000, 'w')});
  server.links.at(0)->close();
  EXPECT_THAT(server.closings, IsEmpty());
  await(client.closings);
  await(server.closings);
  EXPECT_EQ(client.messages.at(0).body.size(), 8'000'000);
  EXPECT_TRUE(server.messages.empty());
}

TEST_F(Network, DialsUntilTheServerIsUpAndAgainAfterItRestarts) {
  call();
  EXPECT_THAT(await(client.failures, 2), HasSubstr("Connection refused"));
  serve();
  const LinkPtr first = await(client.links);
  serving.reset();
  serve();
  for (int i = 0; i < 100; ++i) first->send({"lost", "with no SIGPIPE"});
  await(client.links, 2)->send({"again", ""});
  EXPECT_EQ(await(server.messages).topic, "again");
  EXPECT_EQ(client.closings.size(), 1);
}

TEST_F(Network, AHandlerMayEndItsOwnSubscription) {
  int received = 0;
  const auto end_at_once = [&](const LinkPtr&, const Message&) {
    serving.reset();
    ++received;
  };
  serving =
      listen(loop, address, [](std::uint32_t) { return true; }, {.received = end_at_once}, limits).value();
  call();
  await(client.links)->send({"one", ""});
  client.links[0]->send({"two", ""});
  await(client.closings);
  EXPECT_EQ(received, 1);
}

TEST_F(Network, ExchangeGetsAnAnswer) {
  server.echoes = true;
  trusted = false;
  serve();
  EXPECT_EQ(ask({"status", "?"}).value(), (Message{"status", "?"}));
}

TEST_F(Network, ExchangeNamesAServerThatIsDown) {
  EXPECT_EQ(ask({"status", ""}).error(),
            "the server at 127.0.0.1:" + std::to_string(address.port) +
                ": Connection refused; check that `hangsightd server` is running there");
}

TEST_F(Network, ExchangeGivesUpOnAServerThatNeverAnswers) {
  serve();
  EXPECT_THAT(ask({"status", ""}, 50ms).error(), HasSubstr("no answer within"));
}

TEST_F(Network, ASecondServerOnThePortIsRefused) {
  serve();
  EXPECT_THAT(listen(loop, address, {}, {}).error(), HasSubstr("Address already in use"));
}

TEST_F(Network, AServerWithTheWrongUidIsSentNothing) {
  serve();
  ++address.uid;
  EXPECT_THAT(ask({"secret", ""}).error(), AllOf(HasSubstr("runs as uid"), HasSubstr("ServerUser")));
  await(server.closings);
  EXPECT_TRUE(server.messages.empty());
}

TEST_F(Network, ACallerWithAnotherMungeKeyIsToldSo) {
  serve();
  const Munged foreign;
  address.munge_socket = foreign.socket();
  call();
  EXPECT_THAT(await(client.failures), HasSubstr("the same MUNGE key"));
  EXPECT_THAT(await(server.failures), HasSubstr("refused a caller at 127.0.0.1"));
  EXPECT_THAT(server.links, IsEmpty());
}

TEST_F(Network, AMissingMungedIsNamed) {
  serve();
  address.munge_socket += ".missing";
  EXPECT_THAT(ask({"status", ""}).error(),
              AllOf(HasSubstr("socket.missing"), HasSubstr("munged is running")));
}

TEST_F(Network, LinksWorkWhileMungedHangs) {
  server.echoes = true;
  link_up();
  HandDriven newcomer(loop, Role::client, connecting_socket());
  const Message greeting = credential(Role::client, newcomer.binding);
  munged.freeze();
  newcomer.send(greeting);
  for (std::size_t count = 1; count <= 3; ++count) {
    client.links[0]->send({"heartbeat", ""});
    await(client.messages, count);
  }
  EXPECT_EQ(server.links.size(), 1);
  munged.thaw();
  await(newcomer.messages);
}

TEST_F(Network, ACredentialOpensItsOwnConnection) {
  serve();
  HandDriven caller(loop, Role::client, connecting_socket());
  caller.send(credential(Role::client, caller.binding));
  EXPECT_EQ(await(caller.messages).topic, "credential");
  EXPECT_EQ(server.links.size(), 1);
}

TEST_F(Network, ACredentialFromAnotherConnectionIsRefused) {
  serve();
  const HandDriven first(loop, Role::client, connecting_socket());
  HandDriven second(loop, Role::client, connecting_socket());
  second.send(credential(Role::client, first.binding));
  EXPECT_THAT(await(second.messages).body, HasSubstr("not made for this end of this connection"));
  EXPECT_THAT(server.links, IsEmpty());
}

TEST_F(Network, AClientRefusesItsOwnCredentialSentBack) {
  const Descriptor listener = open_listener(address.host, address.port).value();
  call();
  HandDriven mirror(loop, Role::server, next_caller(listener));
  mirror.send(await(mirror.messages));
  EXPECT_THAT(await(client.failures), HasSubstr("not made for this end of this connection"));
  EXPECT_THAT(client.links, IsEmpty());
}

TEST_F(Network, ARefusalCannotCarryTerminalCodes) {
  const Descriptor listener = open_listener(address.host, address.port).value();
  call();
  const HandDriven stranger(loop, Role::server, next_caller(listener));
  stranger.send({"refused", "a\n\x1b[2Jb"});
  EXPECT_THAT(await(client.failures), testing::EndsWith("it refused us: a??[2Jb"));
}

TEST_F(Network, NoMessageGetsInBeforeACredential) {
  serve();
  HandDriven caller(loop, Role::client, connecting_socket());
  caller.send({"status", ""});
  EXPECT_EQ(await(caller.messages), (Message{"refused", "the first message is not a credential"}));
  EXPECT_TRUE(server.messages.empty());
}

TEST_F(Network, AnOversizeGreetingIsRefused) {
  serve();
  const HandDriven caller(loop, Role::client, connecting_socket());
  caller.send({"credential", std::string(limits.greeting + 1, 'x')});
  EXPECT_THAT(await(server.failures), HasSubstr("over the limit of 4096"));
}

TEST_F(Network, BytesThatAreNotTlsHarmNobodyElse) {
  serve();
  const Descriptor caller = plain_socket();
  const std::string garbage(100, 'g');
  ASSERT_EQ(write(caller.get(), garbage.data(), garbage.size()), 100);
  EXPECT_THAT(await(server.failures), HasSubstr("TLS failed"));
  call();
  await(client.links);
}

TEST_F(Network, ASilentCallerIsDroppedAndTheNextOneAccepted) {
  limits.handshake_deadline = 20ms;
  limits.handshakes = 1;
  serve();
  const Descriptor first = plain_socket();
  const Descriptor second = plain_socket();
  await(server.failures, 2);
  EXPECT_THAT(server.failures, testing::Each(HasSubstr("no handshake within")));
}

TEST_F(Network, OneHostCannotTakeEveryHandshake) {
  limits.handshakes_per_host = 1;
  serve();
  const Descriptor first = plain_socket();
  const Descriptor second = plain_socket();
  EXPECT_THAT(await(server.failures), HasSubstr("too many of its handshakes"));
}

TEST_F(Network, AnUntrustedPeerMaySendOnlySmallMessages) {
  trusted = false;
  link_up();
  client.links[0]->send({"fits", std::string(limits.untrusted_message, 'x')});
  client.links[0]->send({"does not", std::string(limits.untrusted_message + 1, 'x')});
  EXPECT_THAT(await(server.closings), HasSubstr("over the limit of 65536"));
  EXPECT_EQ(server.messages.size(), 1);
}

TEST_F(Network, AnUntrustedPeerMayGetALargeAnswer) {
  trusted = false;
  link_up();
  server.links.at(0)->send({"answer", std::string(8 * limits.untrusted_backlog, 'x')});
  EXPECT_EQ(await(client.messages).body.size(), 8 * limits.untrusted_backlog);
}

TEST_F(Network, AnUntrustedPeerCannotPileUpQuestions) {
  trusted = false;
  link_up();
  for (std::size_t i = 0; i <= limits.unanswered; ++i) client.links[0]->send({"list", ""});
  EXPECT_THAT(await(server.closings), HasSubstr("await an answer"));
  EXPECT_EQ(server.messages.size(), limits.unanswered);
}

TEST_F(Network, AnUntrustedUidGetsAnotherLinkOnlyWhenOneHasEnded) {
  trusted = false;
  limits.links_per_untrusted_uid = 1;
  link_up();
  Recorder second;
  const Subscription second_dialing = dial(loop, address, second.handlers(), limits);
  EXPECT_THAT(await(second.failures), HasSubstr("already has 1 connections"));
  dialing.reset();
  await(second.links);
}

TEST_F(Network, APeerThatDoesNotReadIsDropped) {
  limits.backlog = 1000;
  link_up();
  // The loop stands still meanwhile, so the client reads none of it.
  for (int i = 0; i < 100; ++i) server.links.at(0)->send({"more", std::string(1 << 20, 'x')});
  EXPECT_THAT(await(server.closings), HasSubstr("more than 1000 bytes unread"));
}

TEST_F(Network, AcceptingResumesAfterDescriptorsRanOut) {
  serve();
  // UBSan needs a descriptor the first time that it checks a type, so these are used once before.
  system_error_text("");
  plain_socket();
  await(server.failures);
  const Descriptor waiting = plain_socket();
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  const rlimit none{.rlim_cur = 0, .rlim_max = usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &none), 0);
  run_until(loop, [&] { return server.failures.size() > 1 && setrlimit(RLIMIT_NOFILE, &usual) == 0; });
  EXPECT_THAT(server.failures.back(), HasSubstr("Too many open files"));
  call();
  await(client.links);
}

TEST_F(Network, SocketsCloseOnExecAndWatchForADeadPeer) {
  const Descriptor listener = open_listener(address.host, address.port).value();
  const Descriptor outgoing = connecting_socket();
  const Descriptor incoming = next_caller(listener);
  for (const Descriptor* end : {&outgoing, &incoming}) {
    const auto option = [&](int level, int name) {
      int value = 0;
      socklen_t size = sizeof value;
      getsockopt(end->get(), level, name, &value, &size);
      return value;
    };
    EXPECT_EQ(fcntl(end->get(), F_GETFD), FD_CLOEXEC);
    EXPECT_EQ(option(SOL_SOCKET, SO_KEEPALIVE), 1);
    EXPECT_EQ(option(IPPROTO_TCP, TCP_USER_TIMEOUT), 30'000);
  }
}

TEST(Listening, IsOnLoopbackAloneOnlyWhenTheHostSaysSo) {
  const auto is_on_every_address = [](const std::string& host) {
    const sockaddr_in6 bound = bound_address(open_listener(host, 0).value());
    // An IPv4 address lies where IPv6 has its flow label.
    return bound.sin6_flowinfo == 0 && IN6_IS_ADDR_UNSPECIFIED(&bound.sin6_addr);
  };
  for (const char* host : {"localhost", "LOCALHOST", "127.0.0.2"}) EXPECT_FALSE(is_on_every_address(host));
  for (const char* host : {"ctl", "127.example", "192.0.2.1"}) EXPECT_TRUE(is_on_every_address(host));
}

}  // namespace
}  // namespace hangsight
