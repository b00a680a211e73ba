// An admin's own query. It runs in the server, so it may only read, and its time and memory are bounded.
#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include "os/clocks.h"
#include "store/answers/answers.h"

namespace hangsight {
namespace {

constexpr std::size_t most_rows = 100'000;
constexpr std::size_t most_bytes = std::size_t{8} << 20;
constexpr std::size_t bytes_per_value = 8;
constexpr int longest_value = 4 << 20;
constexpr int steps_between_looks = 1000;

int allow_only_reading(void*, int action, const char*, const char* function, const char*, const char*) {
  if (action == SQLITE_FUNCTION) {
    // These two run code that the query chooses.
    const std::string_view name = function;
    return name == "load_extension" || name == "fts3_tokenizer" ? SQLITE_DENY : SQLITE_OK;
  }
  return action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE ? SQLITE_OK
                                                                                        : SQLITE_DENY;
}

// Holds a connection to the bounds for as long as it lives.
class Confinement {
 public:
  Confinement(sqlite3* handle, Duration patience)
      : handle_(handle),
        deadline_(monotonic_now() + patience),
        usual_length_(sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, longest_value)) {
    sqlite3_set_authorizer(handle, allow_only_reading, nullptr);
    const auto is_late = [](void* deadline) {
      return monotonic_now() > *static_cast<Instant*>(deadline) ? 1 : 0;
    };
    sqlite3_progress_handler(handle, steps_between_looks, is_late, &deadline_);
  }
  Confinement(const Confinement&) = delete;
  ~Confinement() {
    sqlite3_progress_handler(handle_, 0, nullptr, nullptr);
    sqlite3_set_authorizer(handle_, nullptr, nullptr);
    sqlite3_limit(handle_, SQLITE_LIMIT_LENGTH, usual_length_);
  }

 private:
  sqlite3* handle_;
  Instant deadline_;
  int usual_length_;
};

// SQLite would run the first of several statements, and drop the others without a word.
bool is_one_query(sqlite3* handle, const std::string& text) {
  int statements = 0;
  for (const char* rest = text.c_str(); *rest != '\0' && statements < 2;) {
    sqlite3_stmt* statement = nullptr;
    const int status = sqlite3_prepare_v2(handle, rest, -1, &statement, &rest);
    if (status != SQLITE_OK) throw SQLite::Exception(handle, status);
    if (statement != nullptr) statements += sqlite3_stmt_readonly(statement) != 0 ? 1 : 2;
    sqlite3_finalize(statement);
  }
  return statements == 1;
}

SqlAnswer collect(Db& db, const std::string& query) {
  const auto statement = std::make_shared<SQLite::Statement>(db.sqlite(), query);
  SqlAnswer answer;
  for (int column = 0; column < statement->getColumnCount(); ++column) {
    answer.columns.emplace_back(statement->getColumnName(column));
  }
  std::size_t bytes = 0;
  for (Rows rows(statement, {}); !answer.cut && rows.next();) {
    std::vector<SqlValue> row;
    while (row.size() < answer.columns.size() && bytes <= most_bytes) {
      const auto* text = std::get_if<std::string>(&row.emplace_back(rows.take_value()));
      bytes += bytes_per_value + (text != nullptr ? text->size() : 0);
    }
    answer.cut = answer.rows.size() == most_rows || bytes > most_bytes;
    if (!answer.cut) answer.rows.push_back(std::move(row));
  }
  return answer;
}

}  // namespace

Result<SqlAnswer> run_sql(Db& db, const Viewer& viewer, const SqlQuestion& question) {
  if (!viewer.admin) return failure("sql is for admins; 'hangsight list' shows your incidents");
  const std::string only_select = "the query is refused: give one SELECT statement, which may only read";
  const Duration patience = std::clamp(question.deadline, Duration{}, SqlQuestion{}.deadline);
  const Confinement confinement(db.sqlite().getHandle(), patience);
  try {
    if (!is_one_query(db.sqlite().getHandle(), question.query)) return failure(only_select);
    return collect(db, question.query);
  } catch (const SQLite::Exception& error) {
    switch (error.getErrorCode()) {
      case SQLITE_AUTH: return failure(only_select);
      case SQLITE_INTERRUPT:
        return failure(fmt::format("the query was stopped after {} s; narrow it, or run sqlite3 on a backup",
                                   patience / 1s));
      case SQLITE_ERROR:
        return failure(
            fmt::format("the query failed: {}; 'hangsight sql --help' names the views", error.what()));
      default: throw;
    }
  }
}

}  // namespace hangsight
