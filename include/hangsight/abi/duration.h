// Lengths of time as users write them. The SPANK plugin includes this, so it neither allocates nor throws.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace hangsight::abi {

// Completes "expected ..." in an error message.
inline constexpr const char* duration_forms =
    "minutes, M:S, H:M:S, D-H, D-H:M, D-H:M:S, or a whole number with s, m, h or d (as in 90s)";

// Small enough to be added to any clock's reading in nanoseconds.
inline constexpr std::chrono::seconds longest_duration = std::chrono::days(10'000);

namespace duration_syntax {

constexpr std::int64_t minute = 60;
constexpr std::int64_t hour = 60 * minute;
constexpr std::int64_t day = 24 * hour;

// In a shape, N stands for a number. The units are the seconds that each of its numbers counts.
struct Form {
  std::string_view shape;
  std::array<std::int64_t, 4> units;
};

constexpr std::array<Form, 10> forms{{
    {"N", {minute}},
    {"N:N", {minute, 1}},
    {"N:N:N", {hour, minute, 1}},
    {"N-N", {day, hour}},
    {"N-N:N", {day, hour, minute}},
    {"N-N:N:N", {day, hour, minute, 1}},
    {"Ns", {1}},
    {"Nm", {minute}},
    {"Nh", {hour}},
    {"Nd", {day}},
}};

constexpr bool take_letter(std::string_view& text, char small) {
  if (text.empty()) return false;
  const char first = text.front();
  if ((first >= 'A' && first <= 'Z' ? first - 'A' + 'a' : first) != small) return false;
  text.remove_prefix(1);
  return true;
}

constexpr std::optional<std::int64_t> take_number(std::string_view& text) {
  std::optional<std::int64_t> number;
  for (; !text.empty() && text.front() >= '0' && text.front() <= '9'; text.remove_prefix(1)) {
    number = number.value_or(0) * 10 + (text.front() - '0');
    if (*number > longest_duration.count()) return std::nullopt;
  }
  return number;
}

constexpr std::optional<std::chrono::seconds> read_as(const Form& form, std::string_view text) {
  std::chrono::seconds total{};
  std::size_t field = 0;
  for (const char part : form.shape) {
    if (part == 'N') {
      const auto number = take_number(text);
      if (!number) return std::nullopt;
      total += std::chrono::seconds(*number * form.units[field++]);
    } else if (!take_letter(text, part)) {
      return std::nullopt;
    }
  }
  if (!text.empty() || total > longest_duration) return std::nullopt;
  return total;
}

}  // namespace duration_syntax

// Zero is a duration: a caller for which it makes no sense must refuse it.
constexpr std::optional<std::chrono::milliseconds> parse_duration(std::string_view text) {
  for (const auto& form : duration_syntax::forms) {
    if (const auto seconds = duration_syntax::read_as(form, text)) return *seconds;
  }
  return std::nullopt;
}

// A duration, or "off", which gives zero.
constexpr std::optional<std::chrono::milliseconds> parse_silence_limit(std::string_view text) {
  using duration_syntax::take_letter;
  std::string_view rest = text;
  if (take_letter(rest, 'o') && take_letter(rest, 'f') && take_letter(rest, 'f') && rest.empty()) {
    return std::chrono::milliseconds::zero();
  }
  return parse_duration(text);
}

}  // namespace hangsight::abi
