#include "store/connection.h"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <fmt/core.h>
#include <sqlite3.h>

namespace hangsight {
namespace {

constexpr Duration lock_patience = 3s;
constexpr std::size_t most_prepared = 200;
constexpr std::string_view damage_advice = "move it aside, and restore a backup or let the server start anew";

std::string explained(const std::string& path, const SQLite::Exception& error) {
  switch (error.getErrorCode()) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      return fmt::format("database {} is locked by another program; end that program's transaction", path);
    case SQLITE_NOTADB:
      return fmt::format("{} is damaged or is not a Hangsight database; check the path, or {}", path,
                         damage_advice);
    case SQLITE_CORRUPT: return fmt::format("database {} is damaged; {}", path, damage_advice);
    case SQLITE_FULL: return fmt::format("database {}: the disk is full; free some space", path);
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
      return fmt::format("database {}: {}; check its permissions and its folder's", path, error.what());
    default: return fmt::format("database {}: {}", path, error.what());
  }
}

Result<> in_transaction(Db& db, const char* begin, const std::function<void()>& work) {
  Result<> done = guarded(db.path(), [&] {
    db.run(begin);
    work();
    db.run("COMMIT");
  });
  // After some errors SQLite has rolled back by itself, and then this fails harmlessly.
  if (!done) db.sqlite().tryExec("ROLLBACK");
  return done;
}

}  // namespace

Rows::Rows(std::shared_ptr<SQLite::Statement> statement, const std::vector<SqlValue>& arguments)
    : statement_(std::move(statement)) {
  int index = 0;
  for (const SqlValue& argument : arguments) {
    ++index;
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (std::is_same_v<T, std::monostate>) {
            statement_->bind(index);
          } else {
            statement_->bind(index, value);
          }
        },
        argument);
  }
}

Rows::~Rows() {
  if (statement_) statement_->tryReset();
}

bool Rows::next() {
  column_ = 0;
  return statement_->executeStep();
}

SqlValue Rows::take_value() {
  const SQLite::Column column = statement_->getColumn(column_++);
  switch (column.getType()) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER: return column.getInt64();
    case SQLITE_FLOAT: return column.getDouble();
    default: return column.getString();
  }
}

Store::Connection::Connection(std::string shown_path, const std::string& location, int flags)
    : path_(std::move(shown_path)),
      database_(
          std::make_unique<SQLite::Database>(location, flags, static_cast<int>(lock_patience.count()))) {}

Store::Connection::~Connection() = default;

Rows Store::Connection::query_with(const std::string& sql, const std::vector<SqlValue>& arguments) {
  if (prepared_.size() > most_prepared) prepared_.clear();
  std::shared_ptr<SQLite::Statement>& statement = prepared_[sql];
  const bool idle = statement.use_count() == 1;
  if (!idle) statement = std::make_shared<SQLite::Statement>(*database_, sql);
  return {statement, arguments};
}

void Store::Connection::run_script(const std::string& sql) { database_->exec(sql); }

std::int64_t Store::Connection::last_row_id() const { return database_->getLastInsertRowid(); }

Result<> guarded(const std::string& path, const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const SQLite::Exception& error) {
    return failure(explained(path, error));
  } catch (const Damage& error) {
    return failure(fmt::format("database {} is damaged ({}); {}", path, error.what(), damage_advice));
  } catch (const std::exception& error) {
    return failure(fmt::format("database {}: {}", path, error.what()));
  }
}

Result<> writing(Db& db, const std::function<void()>& work) {
  return in_transaction(db, "BEGIN IMMEDIATE", work);
}

Result<> in_read_transaction(Db& db, const std::function<void()>& work) {
  return in_transaction(db, "BEGIN", work);
}

}  // namespace hangsight
