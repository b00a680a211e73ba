// Text without the C++ runtime.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string_view>

namespace hangsight::spank {

// Holds a path or less. Text that does not fit makes it empty for good, so that half a path is never used.
class Text {
 public:
  [[gnu::format(printf, 2, 3)]] Text& add(const char* format, ...) {
    if (overflowed_) return *this;
    va_list arguments;
    va_start(arguments, format);
    length_ +=
        static_cast<std::size_t>(vsnprintf(&letters_[length_], letters_.size() - length_, format, arguments));
    va_end(arguments);
    if (length_ >= letters_.size()) {
      overflowed_ = true;
      length_ = 0;
      letters_[0] = '\0';
    }
    return *this;
  }
  Text& append(std::string_view more) {
    return more.empty() ? *this : add("%.*s", static_cast<int>(more.size()), &more.front());
  }

  const char* c_str() const { return letters_.data(); }
  std::string_view view() const { return {letters_.data(), length_}; }
  bool empty() const { return length_ == 0; }

 private:
  std::array<char, PATH_MAX> letters_{};
  std::size_t length_ = 0;
  bool overflowed_ = false;
};

// As substr(0, end), which would bring in the runtime, to throw.
inline std::string_view up_to(std::string_view text, std::size_t end) {
  text.remove_suffix(text.size() - std::min(end, text.size()));
  return text;
}

// Removes the first field and its separator from `text`, and returns that field.
inline std::string_view take_field(std::string_view& text, std::string_view separators) {
  const std::string_view field = up_to(text, text.find_first_of(separators));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

// What follows "NAME=", if `entry` starts so.
inline std::optional<std::string_view> value_of(std::string_view name, std::string_view entry) {
  if (entry.find('=') != name.size() || take_field(entry, "=") != name) return std::nullopt;
  return entry;
}

template <class Number = std::uint32_t>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace hangsight::spank
