#include "store/layout.h"

#include <fmt/core.h>

#include "codec/fields.h"

namespace hangsight {
namespace {

void drop_defaults(Json& json, const Json& defaults) {
  for (auto field = defaults.begin(); field != defaults.end(); ++field) {
    const auto found = json.find(field.key());
    if (found == json.end()) continue;
    if (*found == *field) {
      json.erase(found);
    } else if (found->is_object()) {
      drop_defaults(*found, *field);
    }
  }
}

}  // namespace

template <class Record>
std::string sparse_json(const Record& record) {
  static const Record blank{};
  static const Json defaults = blank;
  if (record == blank) return "{}";
  Json json = record;
  drop_defaults(json, defaults);
  return json_text(json);
}

template std::string sparse_json(const Incident&);
template std::string sparse_json(const Snapshot&);
template std::string sparse_json(const Process&);
template std::string sparse_json(const Thread&);
template std::string sparse_json(const Membership&);
template std::string sparse_json(const Frame&);
HANGSIGHT_CODEC(Membership);
HANGSIGHT_CODEC(Frame);

void insert_row(Db& db, std::string_view table, NamedValues values) {
  std::string columns;
  std::string marks;
  std::vector<SqlValue> arguments;
  for (NamedValue& value : values) {
    columns.append(columns.empty() ? "" : ", ").append(value.name);
    marks += marks.empty() ? "?" : ", ?";
    arguments.push_back(std::move(value.value));
  }
  db.query_with(fmt::format("INSERT INTO {} ({}) VALUES ({})", table, columns, marks), arguments).next();
}

}  // namespace hangsight
