#include "wire/credential.h"

#include <fmt/core.h>
#include <munge.h>

#include <cstdlib>
#include <memory>
#include <string_view>

namespace hangsight::wire {
namespace {

using MungeContext = std::unique_ptr<munge_ctx, decltype(&munge_ctx_destroy)>;
using Allocated = std::unique_ptr<void, decltype(&std::free)>;

MungeContext context_for(const std::string& socket) {
  MungeContext context(munge_ctx_create(), munge_ctx_destroy);
  if (!context) throw std::bad_alloc();
  if (!socket.empty()) munge_ctx_set(context.get(), MUNGE_OPT_SOCKET, socket.c_str());
  return context;
}

std::string_view advice_for(munge_err_t error) {
  switch (error) {
    case EMUNGE_SOCKET:
    case EMUNGE_TIMEOUT: return "; check that munged is running, and MungeSocket";
    case EMUNGE_CRED_INVALID: return "; check that both hosts have the same MUNGE key";
    case EMUNGE_CRED_EXPIRED:
    case EMUNGE_CRED_REWOUND: return "; check that both hosts' clocks agree";
    default: return "";
  }
}

auto munge_failure(const MungeContext& context, munge_err_t error) {
  const char* detail = munge_ctx_strerror(context.get());
  return failure(
      fmt::format("MUNGE: {}{}", detail != nullptr ? detail : munge_strerror(error), advice_for(error)));
}

std::string payload_for(Role maker, const std::string& binding) {
  return (maker == Role::server ? "hangsight server " : "hangsight client ") + binding;
}

}  // namespace

Result<std::string> make_credential(const std::string& munge_socket, Role maker, const std::string& binding) {
  const MungeContext context = context_for(munge_socket);
  const std::string payload = payload_for(maker, binding);
  char* credential = nullptr;
  const munge_err_t error =
      munge_encode(&credential, context.get(), payload.data(), static_cast<int>(payload.size()));
  const Allocated owner(credential, std::free);
  if (error != EMUNGE_SUCCESS) return munge_failure(context, error);
  return credential;
}

Result<std::uint32_t> check_credential(const std::string& munge_socket, Role maker,
                                       const std::string& binding, const std::string& credential) {
  const MungeContext context = context_for(munge_socket);
  void* payload = nullptr;
  int size = 0;
  uid_t uid = 0;
  const munge_err_t error = munge_decode(credential.c_str(), context.get(), &payload, &size, &uid, nullptr);
  const Allocated owner(payload, std::free);
  if (error != EMUNGE_SUCCESS) return munge_failure(context, error);
  if (std::string_view(static_cast<const char*>(payload), size) != payload_for(maker, binding)) {
    return failure("the MUNGE credential was not made for this end of this connection");
  }
  return uid;
}

}  // namespace hangsight::wire
