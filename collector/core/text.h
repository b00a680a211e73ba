#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hangsight {

// The non-empty parts between separators.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string_view trimmed(std::string_view text);

// What follows the last slash.
std::string_view base_name(std::string_view path);

// With thousands set apart: "1,380".
std::string grouped(std::int64_t number);

// A hash that is the same in every release, since signatures and keys made from it are stored (FNV-1a).
std::uint64_t stable_hash(std::string_view text, std::uint64_t seed = 0xcbf29ce484222325);

// The number that is the whole of `text`.
template <class Number>
std::optional<Number> number_in(std::string_view text, int base = 10) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace hangsight
