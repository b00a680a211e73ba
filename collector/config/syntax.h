// From the bytes of a configuration file to Key=Value pairs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hangsight/result.h"

namespace hangsight::config {

struct Assignment {
  std::string_view key;
  std::string_view value;  // without its quotes
};

// Blank ones too, so that they can be counted.
Result<std::vector<std::string_view>> lines_of(std::string_view text);

// None for a blank line or a comment.
Result<std::vector<Assignment>> assignments_in(std::string_view line);

bool same_word(std::string_view one, std::string_view other);

// In quotes, and cut short if it is long.
std::string cited(std::string_view text);

}  // namespace hangsight::config
