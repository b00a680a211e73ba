// A message as bytes: the body's length (4 bytes, big-endian), the topic's length (1 byte), topic, body.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "hangsight/result.h"
#include "wire/link.h"

namespace hangsight {

Result<std::string> framed(const Message& message, std::size_t longest_body);

// Grows as bytes arrive, never by what a header claims.
class FrameReader {
 public:
  // How many bytes take() may be given: at least one, and none of the next message's.
  std::size_t wanted() const;

  // Gives the message that these bytes complete. After an error the stream is of no more use.
  Result<std::optional<Message>> take(std::string_view bytes, std::size_t longest_body);

 private:
  std::size_t body_size() const;
  std::size_t topic_size() const;

  std::string header_;
  Message message_;
};

}  // namespace hangsight
