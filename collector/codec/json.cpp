#include "codec/json.h"

namespace hangsight {
namespace {

constexpr int deepest_nesting = 64;

// Parsing needs no stack, but copying and printing a value do.
bool nested_within_limit(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size() && depth <= deepest_nesting; ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == '[' || c == '{')) ++depth;
    if (!quoted && (c == ']' || c == '}')) --depth;
  }
  return depth <= deepest_nesting;
}

}  // namespace

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Result<Json> parse_json(std::string_view text) {
  if (!nested_within_limit(text)) return failure("the JSON is nested too deep");
  Json json = Json::parse(text, nullptr, false);
  if (json.is_discarded()) return failure("it is not JSON");
  return json;
}

void to_json(Json& json, const RankSet& value) { json = value.text(); }

void from_json(const Json& json, RankSet& value) {
  auto ranks = RankSet::parse(json.get_ref<const std::string&>());
  if (!ranks) throw std::invalid_argument("not a list of ranks");
  value = *std::move(ranks);
}

}  // namespace hangsight
