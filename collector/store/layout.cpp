#include "store/layout.h"

#include <fmt/core.h>

namespace hangsight {
namespace {

std::string insertion(std::string_view table, const NamedValues& values) {
  std::string columns;
  std::string marks;
  for (const NamedValue& value : values) {
    columns.append(columns.empty() ? "" : ", ").append(value.name);
    marks += marks.empty() ? "?" : ", ?";
  }
  return fmt::format("INSERT INTO {} ({}) VALUES ({})", table, columns, marks);
}

}  // namespace

void Inserter::add(NamedValues values) {
  if (sql_.empty()) sql_ = insertion(table_, values);
  arguments_.clear();
  for (NamedValue& value : values) arguments_.push_back(std::move(value.value));
  db_->query_with(sql_, arguments_).next();
}

}  // namespace hangsight
