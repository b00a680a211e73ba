// Spellings of enums. An enum takes part by having a `names` function that lists them in order.
// The spellings are stored and printed, so they never change.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace hangsight {

template <class... Words>
constexpr std::array<std::string_view, sizeof...(Words)> spelt(Words... words) {
  return {words...};
}

template <class E>
concept Named = requires(E value) { names(value); };

template <Named E>
constexpr std::string_view name_of(E value) {
  return names(value).at(static_cast<std::size_t>(value));
}

template <Named E>
constexpr std::optional<E> named(std::string_view name) {
  constexpr auto all = names(E{});
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i] == name) return static_cast<E>(i);
  }
  return std::nullopt;
}

}  // namespace hangsight
