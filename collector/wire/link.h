// A connection whose other end is known. Messages arrive whole and in order, or the link closes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "wire/loop.h"

namespace hangsight {

struct Message {
  std::string topic;
  std::string body;
};

class Link {
 public:
  virtual ~Link() = default;
  // Never blocks, and never calls a handler before it returns. On a closed link it does nothing.
  virtual void send(Message message) = 0;
  virtual void close() = 0;
  virtual std::uint32_t peer_uid() const = 0;
};
using LinkPtr = std::shared_ptr<Link>;

struct LinkHandlers {
  std::function<void(const LinkPtr&)> opened;
  std::function<void(const LinkPtr&, Message)> received;
  // Once after each `opened`; and with a null link when a dial fails or a caller is refused.
  std::function<void(const LinkPtr&, const std::string& reason)> closed;
};

// Joins two parts of one process, each of which sees the process's own uid.
[[nodiscard]] Subscription join(Loop& loop, LinkHandlers one, LinkHandlers other);

}  // namespace hangsight
