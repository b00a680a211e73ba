#include "wire/tls.h"

#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace hangsight::wire {
namespace {

// The versions of the protocol, as an ALPN list: each has its length in front.
constexpr auto protocols =
    std::to_array<unsigned char>({11, 'h', 'a', 'n', 'g', 's', 'i', 'g', 'h', 't', '/', '1'});

std::string tls_error_text() {
  const unsigned long error = ERR_get_error();
  ERR_clear_error();
  const int reason = ERR_GET_REASON(error);
  if (reason == SSL_R_NO_APPLICATION_PROTOCOL || reason == SSL_R_TLSV1_ALERT_NO_APPLICATION_PROTOCOL) {
    return "the two ends share no version of the protocol; upgrade the older one";
  }
  const char* text = ERR_reason_error_string(error);
  return std::string("TLS failed: ") + (text != nullptr ? text : "no reason given");
}

int choose_protocol(SSL* /*session*/, const unsigned char** chosen, unsigned char* chosen_size,
                    const unsigned char* offered, unsigned offered_size, void* /*argument*/) {
  const int outcome = SSL_select_next_proto(const_cast<unsigned char**>(chosen), chosen_size,
                                            protocols.data(), protocols.size(), offered, offered_size);
  return outcome == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

bool use_new_key(SSL_CTX* context) {
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const std::unique_ptr<X509, decltype(&X509_free)> owner(X509_new(), X509_free);
  X509* certificate = owner.get();
  return key && owner && X509_gmtime_adj(X509_getm_notBefore(certificate), 0) != nullptr &&
         X509_gmtime_adj(X509_getm_notAfter(certificate), 0) != nullptr &&
         X509_set_pubkey(certificate, key.get()) == 1 &&
         X509_sign(certificate, key.get(), EVP_sha256()) > 0 &&
         SSL_CTX_use_certificate(context, certificate) == 1 &&
         SSL_CTX_use_PrivateKey(context, key.get()) == 1;
}

int send_quietly(BIO* output, const char* bytes, int size) {
  const auto* socket = static_cast<const Descriptor*>(BIO_get_data(output));
  const ssize_t sent = send(socket->get(), bytes, static_cast<std::size_t>(size), MSG_NOSIGNAL);
  BIO_clear_retry_flags(output);
  if (sent < 0 && errno == EAGAIN) BIO_set_retry_write(output);
  return static_cast<int>(sent);
}

// OpenSSL's own output to a socket raises SIGPIPE.
BIO* output_to(Descriptor& socket) {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "socket without SIGPIPE");
    BIO_meth_set_write(made, send_quietly);
    BIO_meth_set_ctrl(made,
                      [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
    return made;
  }();
  BIO* output = BIO_new(method);
  BIO_set_data(output, &socket);
  BIO_set_init(output, 1);
  return output;
}

}  // namespace

Result<TlsContext> TlsContext::make(Role role) {
  TlsContext made;
  made.role_ = role;
  made.context_.reset(SSL_CTX_new(role == Role::server ? TLS_server_method() : TLS_client_method()),
                      SSL_CTX_free);
  SSL_CTX* context = made.context_.get();
  if (context == nullptr || SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) != 1) {
    return failure(tls_error_text());
  }
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ENABLE_PARTIAL_WRITE);
  // Messages carry their own lengths, so one that is cut short is never taken for whole.
  SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_alpn_select_cb(context, choose_protocol, nullptr);
  const bool ready = role == Role::server
                         ? use_new_key(context)
                         : SSL_CTX_set_alpn_protos(context, protocols.data(), protocols.size()) == 0;
  if (!ready) return failure(tls_error_text());
  return made;
}

TlsStream::TlsStream(const TlsContext& context, Descriptor socket)
    : socket_(std::move(socket)), session_(SSL_new(context.context_.get())) {
  if (session_ == nullptr) throw std::bad_alloc();
  SSL_set_bio(session_, BIO_new_socket(socket_.get(), BIO_NOCLOSE), output_to(socket_));
  (context.role() == Role::server ? SSL_set_accept_state : SSL_set_connect_state)(session_);
}

TlsStream::~TlsStream() { SSL_free(session_); }

Result<TlsProgress> TlsStream::shake_hands() { return progress(SSL_do_handshake(session_), 0); }

Result<TlsProgress> TlsStream::read(std::span<char> buffer) {
  std::size_t got = 0;
  const int status = SSL_read_ex(session_, buffer.data(), buffer.size(), &got);
  return progress(status, got);
}

Result<TlsProgress> TlsStream::write(std::string_view bytes) {
  std::size_t put = 0;
  const int status = SSL_write_ex(session_, bytes.data(), bytes.size(), &put);
  return progress(status, put);
}

void TlsStream::end_output() { shutdown(socket_.get(), SHUT_WR); }

Result<std::string> TlsStream::binding() const {
  constexpr std::string_view label = "EXPORTER-Channel-Binding";  // RFC 9266
  std::string value(32, '\0');
  if (SSL_export_keying_material(session_, reinterpret_cast<unsigned char*>(value.data()), value.size(),
                                 label.data(), label.size(), nullptr, 0, 0) != 1) {
    return failure(tls_error_text());
  }
  return value;
}

Result<TlsProgress> TlsStream::progress(int status, std::size_t bytes) const {
  const int system_error = errno;
  switch (SSL_get_error(session_, status)) {
    case SSL_ERROR_NONE: return TlsProgress{.bytes = bytes};
    case SSL_ERROR_WANT_READ: return TlsProgress{.awaits = TlsProgress::Awaits::input};
    case SSL_ERROR_WANT_WRITE: return TlsProgress{.awaits = TlsProgress::Awaits::output};
    case SSL_ERROR_ZERO_RETURN: return failure("the other end closed the connection");
    case SSL_ERROR_SYSCALL:
      ERR_clear_error();
      return failure(std::generic_category().message(system_error != 0 ? system_error : ECONNRESET));
    default: return failure(tls_error_text());
  }
}

}  // namespace hangsight::wire
