// Typed statements over SQLiteCpp. They throw, and `reading` and `writing` turn that into a Result.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/store.h"
#include "store/value.h"

namespace SQLite {
class Database;
class Statement;
}  // namespace SQLite

namespace hangsight {

using Db = Store::Connection;

// A statement while it runs. Each row's columns are taken from left to right.
class Rows {
 public:
  Rows(std::shared_ptr<SQLite::Statement> statement, const std::vector<SqlValue>& arguments);
  Rows(Rows&&) = default;
  ~Rows();

  bool next();
  SqlValue take_value();
  template <class T>
  T take() {
    return from_sql<T>(take_value());
  }
  template <class... T>
  void take_into(T&... targets) {
    ((targets = take<T>()), ...);
  }

 private:
  std::shared_ptr<SQLite::Statement> statement_;
  int column_ = 0;
};

struct Store::Connection {
  Connection(std::string shown_path, const std::string& location, int flags);
  ~Connection();

  const std::string& path() const { return path_; }
  SQLite::Database& sqlite() { return *database_; }

  Rows query_with(const std::string& sql, const std::vector<SqlValue>& arguments);
  template <class... Arguments>
  Rows query(const std::string& sql, const Arguments&... arguments) {
    return query_with(sql, {to_sql(arguments)...});
  }
  template <class... Arguments>
  void run(const std::string& sql, const Arguments&... arguments) {
    query(sql, arguments...).next();
  }
  // The first column of every row.
  template <class T, class... Arguments>
  std::vector<T> all(const std::string& sql, const Arguments&... arguments) {
    std::vector<T> values;
    for (Rows rows = query(sql, arguments...); rows.next();) values.push_back(rows.take<T>());
    return values;
  }
  // The first column of the first row, unless that is NULL.
  template <class T, class... Arguments>
  std::optional<T> first(const std::string& sql, const Arguments&... arguments) {
    Rows rows = query(sql, arguments...);
    return rows.next() ? rows.take<std::optional<T>>() : std::nullopt;
  }
  void run_script(const std::string& sql);
  std::int64_t last_row_id() const;

 private:
  std::string path_;
  std::unique_ptr<SQLite::Database> database_;
  std::map<std::string, std::shared_ptr<SQLite::Statement>> prepared_;
};

// Runs `work`, and words whatever it throws as advice about the database at `path`.
Result<> guarded(const std::string& path, const std::function<void()>& work);

// Each is one transaction: `work` sees one state of the database, and changes all or nothing.
Result<> writing(Db& db, const std::function<void()>& work);
Result<> in_read_transaction(Db& db, const std::function<void()>& work);

template <class Work>
auto reading(Db& db, Work work) -> Result<decltype(work())> {
  std::optional<decltype(work())> value;
  const Result<> done = in_read_transaction(db, [&] { value.emplace(work()); });
  if (!done) return failure(done.error());
  return *std::move(value);
}

}  // namespace hangsight
