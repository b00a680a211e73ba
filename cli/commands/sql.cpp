#include "commands/sql.h"

#include <fmt/core.h>

#include <set>

#include "store/questions.h"

namespace hangsight {
namespace {

// Two columns of one name, as a join gives, would be one key in JSON.
PublicRow blank_row(const std::vector<std::string>& columns) {
  PublicRow row;
  std::set<std::string> taken;
  for (const std::string& column : columns) {
    std::string name = column;
    for (int copy = 2; !taken.insert(name).second; ++copy) name = fmt::format("{}_{}", column, copy);
    row.push_back({.name = name});
  }
  return row;
}

PublicField::Value field_of(const SqlValue& value, bool json) {
  // A table rounds its own figures. A query's are printed in full.
  if (const auto* real = std::get_if<double>(&value); real != nullptr && !json)
    return fmt::format("{}", *real);
  return std::visit([](const auto& held) { return PublicField::Value(held); }, value);
}

}  // namespace

Result<int> sql_command(const Session& session, const SqlOptions& options) {
  const auto answer = session.ask<SqlAnswer>("sql", SqlQuestion{.query = options.query});
  if (!answer) return failure(answer.error());
  Table table{.name = "rows", .blank = blank_row(answer->columns), .beside = {{"truncated", answer->cut}}};
  for (const std::vector<SqlValue>& values : answer->rows) {
    PublicRow& row = table.rows.emplace_back(table.blank);
    for (std::size_t i = 0; i < row.size() && i < values.size(); ++i) {
      row[i].value = field_of(values[i], options.style.json);
    }
  }
  if (table.rows.empty() && options.style.for_people()) table.notes = "The query found no rows.\n";
  if (answer->cut)
    table.notes = fmt::format("The answer was cut after {} rows; narrow the query.\n", table.rows.size());
  return print_table(table, options.style);
}

}  // namespace hangsight
