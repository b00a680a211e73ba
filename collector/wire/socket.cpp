#include "wire/socket.h"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <strings.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>
#include <string_view>
#include <system_error>

#include "os/files.h"

namespace hangsight::wire {
namespace {

constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;

auto failure_of(int error) { return failure(std::generic_category().message(error)); }

const sockaddr* address_of(const Endpoint& endpoint) {
  return reinterpret_cast<const sockaddr*>(&endpoint.address);
}

void set_option(const Descriptor& socket, int level, int option, int value) {
  setsockopt(socket.get(), level, option, &value, sizeof value);
}

// Keepalive covers an idle connection, and the user timeout one with data that is never acknowledged.
void tune(const Descriptor& socket) {
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 15);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 5);
  set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, 30'000);
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
}

Result<std::vector<Endpoint>> endpoints_of(const std::string& host, std::uint16_t port, int flags) {
  const addrinfo hints{.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first)) {
    return failure(gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> list(first, freeaddrinfo);
  std::vector<Endpoint> endpoints;
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    Endpoint& endpoint = endpoints.emplace_back(Endpoint{.size = entry->ai_addrlen});
    std::memcpy(&endpoint.address, entry->ai_addr, entry->ai_addrlen);
  }
  return endpoints;
}

std::string host_of(const Endpoint& endpoint) {
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(address_of(endpoint), endpoint.size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  constexpr std::string_view mapped_ipv4 = "::ffff:";
  const std::string host = text.data();
  return host.starts_with(mapped_ipv4) ? host.substr(mapped_ipv4.size()) : host;
}

// Only the spelling counts: Debian maps a machine's own name to 127.0.1.1, and its server must be reachable.
std::string address_to_bind(const std::string& host) {
  if (strcasecmp(host.c_str(), "localhost") == 0) return "127.0.0.1";
  if (const auto literal = endpoints_of(host, 0, AI_NUMERICHOST)) {
    std::string address = host_of(literal->front());
    if (address == "::1" || address.starts_with("127.")) return address;
  }
  const bool has_ipv6 = static_cast<bool>(Descriptor(socket(AF_INET6, SOCK_STREAM | socket_flags, 0)));
  return has_ipv6 ? "::" : "0.0.0.0";
}

}  // namespace

std::string address_text(const std::string& host, std::uint16_t port) {
  if (host.find(':') != std::string::npos) return fmt::format("[{}]:{}", host, port);
  return fmt::format("{}:{}", host, port);
}

Result<std::vector<Endpoint>> look_up(const std::string& host, std::uint16_t port) {
  return endpoints_of(host, port, 0);
}

Result<Descriptor> start_connecting(const Endpoint& endpoint) {
  Descriptor client(socket(endpoint.address.ss_family, SOCK_STREAM | socket_flags, 0));
  if (!client) return failure_of(errno);
  tune(client);
  if (connect(client.get(), address_of(endpoint), endpoint.size) != 0 && errno != EINPROGRESS) {
    return failure_of(errno);
  }
  return client;
}

Result<> connect_outcome(const Descriptor& socket) {
  int error = 0;
  socklen_t size = sizeof error;
  if (getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size) != 0) return failure_of(errno);
  if (error != 0) return failure_of(error);
  return {};
}

Result<Descriptor> open_listener(const std::string& host, std::uint16_t port) {
  const auto endpoints = endpoints_of(address_to_bind(host), port, AI_NUMERICHOST);
  if (!endpoints) return failure(endpoints.error());
  const Endpoint& endpoint = endpoints->front();
  Descriptor listener(socket(endpoint.address.ss_family, SOCK_STREAM | socket_flags, 0));
  if (!listener) return failure_of(errno);
  // The connections of a server that was killed linger in TIME_WAIT.
  set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
  if (endpoint.address.ss_family == AF_INET6) set_option(listener, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (bind(listener.get(), address_of(endpoint), endpoint.size) != 0 ||
      ::listen(listener.get(), SOMAXCONN) != 0) {
    return failure_of(errno);
  }
  return listener;
}

Result<std::optional<Caller>> accept_caller(const Descriptor& listener) {
  Endpoint peer;
  Descriptor socket(
      accept4(listener.get(), reinterpret_cast<sockaddr*>(&peer.address), &peer.size, socket_flags));
  if (!socket) {
    if (errno == EAGAIN || errno == ECONNABORTED) return std::nullopt;
    return failure(system_error_text("cannot accept a connection"));
  }
  tune(socket);
  return Caller{std::move(socket), host_of(peer)};
}

}  // namespace hangsight::wire
