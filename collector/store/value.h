// How the model's types are held in SQLite's four.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <variant>

#include "core/clock.h"
#include "core/names.h"
#include "core/rank_set.h"

namespace hangsight {

using SqlValue = std::variant<std::monostate, std::int64_t, double, std::string>;

// What is stored is not what any release writes.
struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Enums go by name, durations in milliseconds, and times in microseconds since 1970.
template <class T>
SqlValue to_sql(const T& value) {
  if constexpr (requires { value.has_value(); }) {
    return value ? to_sql(*value) : SqlValue{};
  } else if constexpr (Named<T>) {
    return std::string(name_of(value));
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::is_same_v<T, WallTime>) {
    return value.time_since_epoch().count();
  } else if constexpr (std::is_same_v<T, Duration>) {
    return value.count();
  } else if constexpr (std::is_same_v<T, RankSet>) {
    return value.text();
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    return std::string(value);
  } else {
    return value;
  }
}

template <class T>
T from_sql(SqlValue value) {
  const auto checked = [&](auto parsed) {
    if (!parsed) throw Damage("it holds the unknown value '" + std::get<std::string>(value) + "'");
    return *std::move(parsed);
  };
  if constexpr (requires(T optional) { optional.has_value(); }) {
    if (std::holds_alternative<std::monostate>(value)) return std::nullopt;
    return from_sql<typename T::value_type>(std::move(value));
  } else if constexpr (Named<T>) {
    return checked(named<T>(from_sql<std::string>(value)));
  } else if constexpr (std::is_same_v<T, RankSet>) {
    return checked(RankSet::parse(from_sql<std::string>(value)));
  } else if constexpr (std::is_same_v<T, WallTime> || std::is_same_v<T, Duration>) {
    using Unit = std::conditional_t<std::is_same_v<T, Duration>, Duration, WallTime::duration>;
    return T(Unit(from_sql<std::int64_t>(std::move(value))));
  } else {
    using Held = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;
    Held* held = std::get_if<Held>(&value);
    if (held == nullptr) throw Damage("it holds a value of the wrong type");
    return static_cast<T>(std::move(*held));
  }
}

}  // namespace hangsight
