#include "wire/frame.h"

#include <fmt/core.h>

#include <cstdint>

namespace hangsight {
namespace {

constexpr std::size_t length_bytes = 4;
constexpr std::size_t header_bytes = length_bytes + 1;

auto too_long(std::size_t size, std::size_t limit) {
  return failure(fmt::format("a message of {} bytes is over the limit of {}", size, limit));
}

}  // namespace

Result<std::string> framed(const Message& message, std::size_t longest_body) {
  if (message.body.size() > longest_body) return too_long(message.body.size(), longest_body);
  if (message.topic.size() > UINT8_MAX) return failure("a message's topic is over the limit of 255 bytes");
  std::string bytes;
  bytes.reserve(header_bytes + message.topic.size() + message.body.size());
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(message.body.size() >> shift);
  bytes += static_cast<char>(message.topic.size());
  bytes += message.topic;
  bytes += message.body;
  return bytes;
}

std::size_t FrameReader::body_size() const {
  std::size_t size = 0;
  for (std::size_t i = 0; i < length_bytes; ++i) size = size << 8 | static_cast<std::uint8_t>(header_[i]);
  return size;
}

std::size_t FrameReader::topic_size() const { return static_cast<std::uint8_t>(header_[length_bytes]); }

std::size_t FrameReader::wanted() const {
  if (header_.size() < header_bytes) return header_bytes - header_.size();
  if (message_.topic.size() < topic_size()) return topic_size() - message_.topic.size();
  return body_size() - message_.body.size();
}

Result<std::optional<Message>> FrameReader::take(std::string_view bytes, std::size_t longest_body) {
  if (header_.size() < header_bytes) {
    header_ += bytes;
    if (header_.size() < header_bytes) return std::nullopt;
    if (body_size() > longest_body) return too_long(body_size(), longest_body);
  } else {
    (message_.topic.size() < topic_size() ? message_.topic : message_.body) += bytes;
  }
  if (wanted() > 0) return std::nullopt;
  header_.clear();
  return std::exchange(message_, {});
}

}  // namespace hangsight
