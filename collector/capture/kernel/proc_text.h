// The forms of text that /proc and /sys use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hangsight {

// Empty if the file cannot be read, as when its process has just ended.
std::string text_in(const std::string& path);

// The rest of the first line that starts with `label`, without the blanks around it.
std::string_view value_after(std::string_view text, std::string_view label);

// The number that `value_after` starts with.
std::optional<std::uint64_t> number_after(std::string_view text, std::string_view label, int base = 10);

// The numbers of a list such as "Groups:" or "NSpid:".
std::vector<std::uint32_t> numbers_after(std::string_view text, std::string_view label);

// The kernel marks the path of a file that has been removed.
std::string_view without_deleted_mark(std::string_view path);

}  // namespace hangsight
