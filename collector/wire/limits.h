// What a peer can make us hold or wait for. Each is set well above real use.
#pragma once

#include <cstddef>

#include "core/clock.h"

namespace hangsight {

struct WireLimits {
  Duration connect_deadline = 5s;     // for each of the server's addresses
  Duration handshake_deadline = 15s;  // for TLS and both credentials; also for a closed link to drain
  std::size_t handshakes = 2048;      // at once; further callers wait in the kernel's queue
  std::size_t handshakes_per_host = 256;
  std::size_t links_per_untrusted_uid = 64;

  // Bytes in the body of a message that is received.
  std::size_t greeting = std::size_t{4} << 10;
  std::size_t untrusted_message = std::size_t{64} << 10;
  std::size_t message = std::size_t{256} << 20;

  // A link closes if it is given a message while more bytes than this wait to be sent.
  std::size_t untrusted_backlog = std::size_t{1} << 20;
  std::size_t backlog = std::size_t{256} << 20;

  // Messages from an untrusted peer, less the messages to it.
  std::size_t unanswered = 16;
};

}  // namespace hangsight
