// The JSON that users' scripts read. A field may be added, and is never renamed or dropped.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/incident.h"

namespace hangsight {

inline constexpr std::int64_t public_schema = 1;

// One list of fields makes the JSON, the aligned table and the parsable one.
struct PublicField {
  using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, WallTime,
                             std::vector<std::string>>;
  std::string name;
  Value value;
};
using PublicRow = std::vector<PublicField>;

PublicRow public_row(const Incident& incident);

// The object of `list --json`, with "schema" added.
nlohmann::json public_json(const Incident& incident);
std::string public_text(const Incident& incident);

// {"schema": 1, FIELDS}
std::string public_text(const PublicRow& row);

// {"schema": 1, NAME: [ROWS]}, with the fields of `beside` at the top level.
std::string public_text(const std::string& name, const std::vector<PublicRow>& rows, const PublicRow& beside);

// "2026-12-25T03:12:40Z"
std::string utc_text(WallTime time);

}  // namespace hangsight
