// A connection whose other end is known. Messages arrive whole and in order, or the link closes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "wire/loop.h"

namespace hangsight {

struct Message {
  std::string topic;  // at most 255 bytes
  std::string body;
  bool operator==(const Message&) const = default;
};

class Link {
 public:
  virtual ~Link() = default;
  // Never blocks, and never calls a handler before it returns. On a closed link it does nothing.
  virtual void send(Message message) = 0;
  // What was sent before is still delivered, and nothing more is received. `closed` is called later.
  virtual void close() = 0;
  virtual std::uint32_t peer_uid() const = 0;
};
using LinkPtr = std::shared_ptr<Link>;

// Any may be left empty. None is called once the subscription has been destroyed, which closes its links.
struct LinkHandlers {
  std::function<void(const LinkPtr&)> opened;
  std::function<void(const LinkPtr&, Message)> received;
  // Once after each `opened`; and with a null link when a dial fails or a caller is refused.
  std::function<void(const LinkPtr&, const std::string& reason)> closed;
};

// Joins two parts of one process, each of which sees the process's own uid.
[[nodiscard]] Subscription join(Loop& loop, LinkHandlers one, LinkHandlers other);

template <class Handler, class... Arguments>
void call_if_set(const Handler& handler, Arguments&&... arguments) {
  if (handler) handler(std::forward<Arguments>(arguments)...);
}

}  // namespace hangsight
