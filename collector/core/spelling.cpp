#include "core/spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>
#include <vector>

namespace hangsight {
namespace {

constexpr std::size_t longest_word = 80;

}  // namespace

std::size_t edits_between(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, replaced}));
    }
  }
  return row.back();
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string_view nearest_word(std::string_view word, std::span<const std::string_view> known) {
  const std::string lower = lower_case(word.substr(0, longest_word));
  // A word that was cut short or added to, as "mismatch" or "jobid", is nearer than its edits say.
  return *std::ranges::min_element(known, {}, [&](std::string_view other) {
    const bool part = other.find(lower) != std::string_view::npos || lower.starts_with(other);
    return std::pair(!part, edits_between(lower, other));
  });
}

Result<std::size_t> index_of_word(std::string_view word, std::span<const std::string_view> known,
                                  std::string_view noun) {
  const auto found = std::ranges::find(known, lower_case(word), lower_case);
  if (found != known.end()) return static_cast<std::size_t>(found - known.begin());
  return failure(fmt::format("there is no {} '{}'; did you mean '{}'? The choices are {}", noun,
                             word.substr(0, longest_word), nearest_word(word, known),
                             fmt::join(known, ", ")));
}

}  // namespace hangsight
