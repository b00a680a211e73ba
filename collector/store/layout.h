// One list of columns for each kind of record serves both to write it and to read it.
#pragma once

#include <string>
#include <vector>

#include "codec/codec.h"
#include "store/connection.h"

namespace hangsight {

struct NamedValue {
  const char* name;
  SqlValue value;
};
using NamedValues = std::vector<NamedValue>;

// Adds rows to one table. All must name the same columns.
class Inserter {
 public:
  Inserter(Db& db, std::string_view table) : db_(&db), table_(table) {}
  void add(NamedValues values);

 private:
  Db* db_;
  std::string_view table_;
  std::string sql_;
  std::vector<SqlValue> arguments_;
};

template <class Record>
struct Column {
  template <class Member>
  Column(const char* column_name, Member)
      : name(column_name),
        move_out([](Record& record) {
          SqlValue value = to_sql(Member{}(record));
          static const Record defaults{};
          Member{}(record) = Member{}(defaults);
          return value;
        }),
        read([](Record& record, Rows& rows) { rows.take_into(Member{}(record)); }) {}

  const char* name;
  SqlValue (*move_out)(Record&);
  void (*read)(Record&, Rows&);
};

#define HANGSIGHT_COLUMN(name, member) {name, [](auto& record) -> auto& { return record.member; }}

// Whatever has no column goes into `detail`, so a field that is added to the model is stored at once.
template <class Record>
struct Layout {
  std::vector<Column<Record>> columns;

  // NOLINTNEXTLINE(performance-unnecessary-value-param): the columns move their fields out of it
  NamedValues values(Record record, NamedValues others = {}) const {
    others.reserve(others.size() + columns.size() + 1);
    for (const auto& column : columns) others.push_back({column.name, column.move_out(record)});
    others.push_back({"detail", encode(record)});
    return others;
  }

  std::string column_names() const {
    std::string list;
    for (const auto& column : columns) list.append(list.empty() ? "" : ", ").append(column.name);
    return list;
  }
  Record read_columns(Rows& rows, Record record = {}) const {
    for (const auto& column : columns) column.read(record, rows);
    return record;
  }

  // What to select for `read`.
  std::string selection() const { return "detail, " + column_names(); }
  Record read(Rows& rows) const {
    const auto detail = rows.take<std::string>();
    if (detail == "{}") return read_columns(rows);
    Result<Record> record = decode<Record>(detail);
    if (!record) throw Damage(record.error());
    return read_columns(rows, *std::move(record));
  }
};

}  // namespace hangsight
