// TLS 1.3 for secrecy and integrity alone. Nobody checks the certificate: credential.h says who is there.
#pragma once

#include <openssl/types.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "hangsight/result.h"
#include "os/descriptor.h"

namespace hangsight::wire {

enum class Role { client, server };

class TlsContext {
 public:
  // A server's key is made here, and never leaves memory.
  static Result<TlsContext> make(Role role);

  Role role() const { return role_; }

 private:
  friend class TlsStream;
  Role role_ = Role::client;
  std::shared_ptr<SSL_CTX> context_;
};

// How far a call got.
struct TlsProgress {
  enum class Awaits { nothing, input, output };
  std::size_t bytes = 0;
  Awaits awaits = Awaits::nothing;
};

// Works on the socket itself and holds no buffer while idle, which Asio's ssl::stream does (about 70 KB).
class TlsStream {
 public:
  TlsStream(const TlsContext& context, Descriptor socket);
  TlsStream(const TlsStream&) = delete;
  ~TlsStream();

  int descriptor() const { return socket_.get(); }

  // The end of the stream is an error like any other.
  Result<TlsProgress> shake_hands();
  Result<TlsProgress> read(std::span<char> buffer);
  Result<TlsProgress> write(std::string_view bytes);
  void end_output();

  // Once hands are shaken: a value that the two ends of this connection share, and no other connection has.
  Result<std::string> binding() const;

 private:
  Result<TlsProgress> progress(int status, std::size_t bytes) const;

  Descriptor socket_;
  SSL* session_;
};

}  // namespace hangsight::wire
