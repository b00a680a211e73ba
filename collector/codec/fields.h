// For the files that list a type's fields.
#pragma once

#include "codec/terse.h"

namespace hangsight {

template <class T>
std::string encode(const T& value) {
  std::string text;
  write_value(text, value);
  return text;
}

template <class T>
Result<T> decode(std::string_view text) {
  try {
    return parse_json(text).map([](const Json& json) { return json.get<T>(); });
  } catch (const std::exception& error) {
    return failure(error.what());
  }
}

// For documents that users read. Empty lists, empty text and unset values are left out.
template <class T>
void put_field(Json& json, const char* name, const T& value) {
  if constexpr (requires { value.has_value(); }) {
    if (value) json[name] = *value;
  } else if constexpr (requires { value.empty(); }) {
    if (!value.empty()) json[name] = value;
  } else {
    json[name] = value;
  }
}

template <class T>
void get_field(const Json& json, const char* name, T& value) {
  const auto found = json.find(name);
  if (found == json.end() || found->is_null()) return;
  if constexpr (requires { value.has_value(); }) {
    value = found->template get<typename T::value_type>();
  } else {
    found->get_to(value);
  }
}

#define HANGSIGHT_PUT_FIELD(field) put_field(json, #field, value.field);
#define HANGSIGHT_WRITE_FIELD(field) write_field(out, "\"" #field "\":", value.field, usual.field);
#define HANGSIGHT_GET_FIELD(field) get_field(json, #field, value.field);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define HANGSIGHT_FIELDS(Type, ...)                                               \
  void to_json(Json& json, const Type& value) {                                   \
    json = Json::object();                                                        \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(HANGSIGHT_PUT_FIELD, __VA_ARGS__))   \
  }                                                                               \
  void write_fields(std::string& out, const Type& value, const Type& usual) {     \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(HANGSIGHT_WRITE_FIELD, __VA_ARGS__)) \
  }                                                                               \
  void from_json(const Json& json, Type& value) {                                 \
    if (!json.is_object()) throw std::invalid_argument("not a " #Type);           \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(HANGSIGHT_GET_FIELD, __VA_ARGS__))   \
  }

#define HANGSIGHT_CODEC(Type)                     \
  template std::string encode<Type>(const Type&); \
  template Result<Type> decode<Type>(std::string_view)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace hangsight
