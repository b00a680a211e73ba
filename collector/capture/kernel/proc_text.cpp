#include "capture/kernel/proc_text.h"

#include <algorithm>

#include "core/text.h"
#include "os/files.h"

namespace hangsight {

std::string text_in(const std::string& path) { return read_file(path).value_or(""); }

std::string_view value_after(std::string_view text, std::string_view label) {
  for (std::size_t at = text.find(label); at != std::string_view::npos; at = text.find(label, at + 1)) {
    if (at > 0 && text[at - 1] != '\n') continue;
    const std::string_view rest = text.substr(at + label.size());
    return trimmed(rest.substr(0, rest.find('\n')));
  }
  return {};
}

std::optional<std::uint64_t> number_after(std::string_view text, std::string_view label, int base) {
  const std::string_view value = value_after(text, label);
  return number_in<std::uint64_t>(value.substr(0, value.find_first_of(" \t")), base);
}

std::vector<std::uint32_t> numbers_after(std::string_view text, std::string_view label) {
  std::string list(value_after(text, label));
  std::ranges::replace(list, '\t', ' ');
  std::vector<std::uint32_t> numbers;
  for (const std::string_view word : split(list, ' ')) {
    if (const auto number = number_in<std::uint32_t>(word)) numbers.push_back(*number);
  }
  return numbers;
}

std::string_view without_deleted_mark(std::string_view path) {
  constexpr std::string_view mark = " (deleted)";
  if (path.ends_with(mark)) path.remove_suffix(mark.size());
  return path;
}

}  // namespace hangsight
