// Links over TLS, with MUNGE to say who is there.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "core/settings.h"
#include "hangsight/result.h"
#include "wire/limits.h"
#include "wire/link.h"

namespace hangsight {

struct ServerAddress {
  std::string host;
  std::uint16_t port = 0;
  std::string munge_socket;  // empty for MUNGE's own
  std::uint32_t uid = 0;     // that the server must have
};

inline ServerAddress server_address(const Settings& settings) {
  return {settings.server_host, settings.server_port, settings.munge_socket, settings.server_uid};
}

// Peers for which `trusted(uid)` holds get the large limits on messages and connections.
// It listens on every address, unless the host is localhost or a loopback address. It raises the process's
// limit on descriptors as far as it may.
Result<Subscription> listen(Loop& loop, const ServerAddress& address,
                            std::function<bool(std::uint32_t)> trusted, LinkHandlers handlers,
                            const WireLimits& limits = {});

// Keeps one link to the server, and dials again whenever it is lost.
[[nodiscard]] Subscription dial(Loop& loop, const ServerAddress& address, LinkHandlers handlers,
                                const WireLimits& limits = {});

// Connects, sends one message, and blocks until one comes back.
Result<Message> exchange(const ServerAddress& address, const Message& question, Duration deadline);

}  // namespace hangsight
