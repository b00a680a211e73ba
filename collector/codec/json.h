// How types become JSON. Heavy: include it only where JSON is built or read by hand.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>

#include "codec/codec.h"
#include "core/capture_order.h"
#include "core/incident.h"

namespace hangsight {

using Json = nlohmann::json;

// Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json, int indent = -1);

// Fails on text that is not JSON or is nested absurdly deep.
Result<Json> parse_json(std::string_view text);

#define HANGSIGHT_DECLARE_JSON(Type)                                         \
  void to_json(Json& json, const Type& value);                               \
  void write_fields(std::string& out, const Type& value, const Type& usual); \
  void from_json(const Json& json, Type& value)  // NOLINT(bugprone-macro-parentheses)

void to_json(Json& json, const RankSet& value);
void from_json(const Json& json, RankSet& value);

HANGSIGHT_DECLARE_JSON(Frame);
HANGSIGHT_DECLARE_JSON(Stack);
HANGSIGHT_DECLARE_JSON(Operation);
HANGSIGHT_DECLARE_JSON(Membership);
HANGSIGHT_DECLARE_JSON(MpiState);
HANGSIGHT_DECLARE_JSON(ProcessId);
HANGSIGHT_DECLARE_JSON(Thread);
HANGSIGHT_DECLARE_JSON(Process);
HANGSIGHT_DECLARE_JSON(Gap);
HANGSIGHT_DECLARE_JSON(NodeEvidence);
HANGSIGHT_DECLARE_JSON(Snapshot);
HANGSIGHT_DECLARE_JSON(Finding);
HANGSIGHT_DECLARE_JSON(JobKey);
HANGSIGHT_DECLARE_JSON(Choices);
HANGSIGHT_DECLARE_JSON(Job);
HANGSIGHT_DECLARE_JSON(Program);
HANGSIGHT_DECLARE_JSON(Incident);

}  // namespace hangsight

template <hangsight::Named E>
struct nlohmann::adl_serializer<E> {
  static void to_json(json& json, E value) { json = hangsight::name_of(value); }
  static void from_json(const json& json, E& value) {
    const auto known = hangsight::named<E>(json.get_ref<const std::string&>());
    if (!known) throw std::invalid_argument("unknown name " + hangsight::json_text(json));
    value = *known;
  }
};

// In milliseconds.
template <>
struct nlohmann::adl_serializer<hangsight::Duration> {
  static void to_json(json& json, hangsight::Duration value) { json = value.count(); }
  static void from_json(const json& json, hangsight::Duration& value) {
    value = hangsight::Duration(json.get<std::int64_t>());
  }
};

// In microseconds since 1970.
template <>
struct nlohmann::adl_serializer<hangsight::WallTime> {
  static void to_json(json& json, hangsight::WallTime value) { json = value.time_since_epoch().count(); }
  static void from_json(const json& json, hangsight::WallTime& value) {
    value = hangsight::WallTime(hangsight::WallTime::duration(json.get<std::int64_t>()));
  }
};
