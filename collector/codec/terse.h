// Writes JSON text without building a document first, which took most of the time for a large snapshot.
// A field that has its default is left out, so the defaults of stored and sent types must never change.
#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "codec/json.h"

namespace hangsight {

inline void write_text(std::string& out, std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += json_text(Json(text));
  }
}

// Ends a list or an object, each of whose members was written with a comma after it.
inline void end_members(std::string& out, char bracket) {
  if (out.back() == ',') out.pop_back();
  out += bracket;
}

template <class T>
inline const T blank{};

template <class T>
void write_value(std::string& out, const T& value, const T& usual = blank<T>) {
  if constexpr (requires { write_fields(out, value, usual); }) {
    out += '{';
    write_fields(out, value, usual);
    end_members(out, '}');
  } else if constexpr (std::is_same_v<T, bool>) {
    out += value ? "true" : "false";
  } else if constexpr (std::is_integral_v<T>) {
    const fmt::format_int digits(value);
    out.append(digits.data(), digits.size());
  } else if constexpr (std::is_same_v<T, Duration>) {
    write_value(out, value.count());
  } else if constexpr (std::is_same_v<T, std::string>) {
    write_text(out, value);
  } else if constexpr (Named<T>) {
    write_text(out, name_of(value));
  } else if constexpr (requires { value.capacity(); }) {
    out += '[';
    for (const auto& element : value) write_value(out, element), out += ',';
    end_members(out, ']');
  } else {
    out += json_text(Json(value));
  }
}

// `key` is the name in quotes, with its colon.
template <class T>
void write_field(std::string& out, std::string_view key, const T& value, const T& usual) {
  if constexpr (requires { value.has_value(); }) {
    if (!value) return;
    write_value(out.append(key), *value);
  } else {
    if constexpr (requires { value.capacity(); } && !std::is_same_v<T, std::string>) {
      if (value.empty() && usual.empty()) return;
    } else if constexpr (std::equality_comparable<T>) {
      if (value == usual) return;
    }
    write_value(out.append(key), value, usual);
  }
  out += ',';
}

}  // namespace hangsight
