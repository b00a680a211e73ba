#pragma once

#include <span>
#include <string>
#include <string_view>

#include "hangsight/result.h"

namespace hangsight {

std::string lower_case(std::string_view text);

// Levenshtein's distance.
std::size_t edits_between(std::string_view from, std::string_view to);

// The known word that takes the fewest edits to reach. There must be at least one.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> known);

// In any letter case. The error names the nearest known word, and then all of them.
Result<std::size_t> index_of_word(std::string_view word, std::span<const std::string_view> known,
                                  std::string_view noun);

}  // namespace hangsight
