#include "config/syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace hangsight::config {
namespace {

constexpr std::string_view blanks = " \t";
constexpr std::string_view byte_order_mark = "\uFEFF";

struct Impostor {
  std::string_view bytes;
  std::string_view name;
};

// What comes with text that is pasted from a web page or a word processor, and looks right.
constexpr std::array<Impostor, 9> impostors{{
    {"\u00A0", "a non-breaking space"},
    {"\u202F", "a non-breaking space"},
    {"\u3000", "an ideographic space"},
    {"\u200B", "a zero-width space"},
    {byte_order_mark, "a byte-order mark"},
    {"\u2018", "a typographic quote"},
    {"\u2019", "a typographic quote"},
    {"\u201C", "a typographic quote"},
    {"\u201D", "a typographic quote"},
}};

std::string_view take(std::string_view& rest, std::size_t count) {
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(taken.size());
  return taken;
}

void skip_blanks(std::string_view& rest) { take(rest, rest.find_first_not_of(blanks)); }

bool is_quote(char letter) { return letter == '"' || letter == '\''; }

// A quote opens only at the start of a value, so that an apostrophe elsewhere cannot hide a comment.
std::string_view without_comment(std::string_view line) {
  char previous = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '#') return line.substr(0, i);
    if (previous == '=' && is_quote(line[i])) i = std::min(line.find(line[i], i + 1), line.size() - 1);
    if (blanks.find(line[i]) == std::string_view::npos) previous = line[i];
  }
  return line;
}

Result<> check_characters(std::string_view text) {
  for (const auto& [bytes, name] : impostors) {
    if (text.find(bytes) != std::string_view::npos) {
      return failure(fmt::format("the line holds {}; retype it in plain characters", name));
    }
  }
  for (const unsigned char letter : text) {
    if ((letter < ' ' && letter != '\t') || letter == 0x7f) {
      return failure(fmt::format("the line holds the control character {:#04x}; remove it", letter));
    }
  }
  return {};
}

// Up to the next blank, but a list may have blanks around its commas.
std::string_view take_bare_value(std::string_view& rest) {
  std::size_t end = rest.find_first_of(blanks);
  while (end != std::string_view::npos) {
    const std::size_t next = rest.find_first_not_of(blanks, end);
    if (next == std::string_view::npos || (rest[end - 1] != ',' && rest[next] != ',')) break;
    end = rest.find_first_of(blanks, next);
  }
  return take(rest, end);
}

Result<std::string_view> take_value(std::string_view& rest) {
  if (rest.empty() || !is_quote(rest.front())) return take_bare_value(rest);
  const char quote = take(rest, 1).front();
  const std::string_view value = take(rest, rest.find(quote));
  if (take(rest, 1).empty()) return failure(fmt::format("the closing {} is missing", quote));
  return value;
}

}  // namespace

Result<std::vector<std::string_view>> lines_of(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    return failure("the file is UTF-16 or is not text (it holds NUL bytes); save it as UTF-8");
  }
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(take(text, text.find_first_of("\r\n")));
    take(text, text.starts_with("\r\n") ? 2 : 1);
  }
  return lines;
}

Result<std::vector<Assignment>> assignments_in(std::string_view line) {
  std::string_view rest = without_comment(line);
  if (const auto plain = check_characters(rest); !plain) return failure(plain.error());
  std::vector<Assignment> assignments;
  for (skip_blanks(rest); !rest.empty(); skip_blanks(rest)) {
    const std::string_view unread = rest;
    const std::string_view key = take(rest, rest.find_first_of("= \t"));
    skip_blanks(rest);
    if (key.empty() || take(rest, 1) != "=") {
      if (assignments.empty()) return failure("expected Key=Value or a # comment, not " + cited(unread));
      return failure(
          fmt::format("{} follows the value of {}; a value with spaces needs quotes, and a comment a #",
                      cited(unread), assignments.back().key));
    }
    skip_blanks(rest);
    const auto value = take_value(rest);
    if (!value) return failure(value.error());
    assignments.push_back({key, *value});
  }
  return assignments;
}

bool same_word(std::string_view one, std::string_view other) {
  return std::ranges::equal(
      one, other, [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); });
}

std::string cited(std::string_view text) {
  constexpr std::size_t longest = 60;
  return fmt::format("\"{}{}\"", text.substr(0, longest), text.size() > longest ? "..." : "");
}

}  // namespace hangsight::config
