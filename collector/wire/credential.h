// MUNGE credentials that hold a connection's TLS binding and their maker's role, so that one is worth nothing
// on another connection, or when sent back to its maker. Both calls block on munged.
#pragma once

#include <cstdint>
#include <string>

#include "hangsight/result.h"
#include "wire/tls.h"

namespace hangsight::wire {

// `munge_socket` is empty for MUNGE's own.
Result<std::string> make_credential(const std::string& munge_socket, Role maker, const std::string& binding);

// The uid of its maker.
Result<std::uint32_t> check_credential(const std::string& munge_socket, Role maker,
                                       const std::string& binding, const std::string& credential);

}  // namespace hangsight::wire
