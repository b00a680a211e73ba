// TCP sockets. All are non-blocking and close-on-exec, and notice a dead peer within about 30 seconds.
#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hangsight/result.h"
#include "os/descriptor.h"

namespace hangsight::wire {

struct Endpoint {
  sockaddr_storage address{};
  socklen_t size = sizeof(sockaddr_storage);
};

// "ctl:6830" or "[::1]:6830".
std::string address_text(const std::string& host, std::uint16_t port);

// May block for as long as the name servers take.
Result<std::vector<Endpoint>> look_up(const std::string& host, std::uint16_t port);

// The socket becomes writable when the attempt is over, and connect_outcome() then tells how it went.
Result<Descriptor> start_connecting(const Endpoint& endpoint);
Result<> connect_outcome(const Descriptor& socket);

// On every address, unless `host` is localhost or a loopback address.
Result<Descriptor> open_listener(const std::string& host, std::uint16_t port);

struct Caller {
  Descriptor socket;
  std::string host;
};

// Empty when nobody is waiting.
Result<std::optional<Caller>> accept_caller(const Descriptor& listener);

}  // namespace hangsight::wire
