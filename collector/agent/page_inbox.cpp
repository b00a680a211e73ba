#include "agent/page_inbox.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstring>

#include "os/files.h"

namespace hangsight {
namespace {

constexpr std::size_t most_callers = 512;

}  // namespace

Result<std::unique_ptr<PageInbox>> PageInbox::open(Loop& loop, const std::string& address,
                                                   std::function<void(const Delivery&)> deliver) {
  sockaddr_un name{.sun_family = AF_UNIX};
  if (address.size() >= sizeof name.sun_path)
    return failure(address + ": too long for a socket; choose a shorter RunDir");
  address.copy(name.sun_path, address.size());
  const bool abstract = address.starts_with('@');
  if (abstract) name.sun_path[0] = '\0';
  if (!abstract) unlink(address.c_str());
  const auto length = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + address.size());
  Descriptor socket(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (bind(socket.get(), reinterpret_cast<const sockaddr*>(&name), length) != 0 ||
      (!abstract && chmod(address.c_str(), 0666) != 0) || ::listen(socket.get(), SOMAXCONN) != 0) {
    return failure(system_error_text(address));
  }
  return std::make_unique<PageInbox>(loop, std::move(socket), std::move(deliver));
}

PageInbox::PageInbox(Loop& loop, Descriptor socket, std::function<void(const Delivery&)> deliver)
    : loop_(loop),
      socket_(std::move(socket)),
      deliver_(std::move(deliver)),
      watch_(loop.on_readable(socket_.get(), [this] { drain(); })) {}

void PageInbox::drain() {
  // Bounded, so that a job which connects without end cannot keep the agent from sampling.
  for (std::size_t taken = 0; taken < most_callers; ++taken) {
    Descriptor caller(accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!caller) return;
    if (receive(caller.get())) continue;
    if (callers_.size() == most_callers) callers_.pop_front();
    const auto entry = callers_.insert(callers_.end(), {std::move(caller)});
    entry->watch = loop_.on_readable(entry->socket.get(), [this, entry] {
      if (receive(entry->socket.get())) callers_.erase(entry);
    });
  }
}

// Returns false if the caller has yet to send.
bool PageInbox::receive(int socket) {
  char byte = 0;
  iovec data{&byte, 1};
  // Room for one descriptor and no more, so that the kernel closes any others.
  alignas(cmsghdr) std::array<char, CMSG_LEN(sizeof(int))> control{};
  msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC) < 0) return errno != EAGAIN;
  const cmsghdr* header = CMSG_FIRSTHDR(&message);
  if (header == nullptr || header->cmsg_type != SCM_RIGHTS || header->cmsg_len != control.size()) return true;
  int number = -1;
  std::memcpy(&number, CMSG_DATA(header), sizeof number);
  const auto page = PageView::open(Descriptor(number));
  ucred peer{};
  socklen_t length = sizeof peer;
  if (page && getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0)
    deliver_({peer.pid, peer.uid, *page});
  return true;
}

}  // namespace hangsight
