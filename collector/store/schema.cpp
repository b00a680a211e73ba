#include "store/schema.h"

#include <fmt/core.h>

#include <array>

namespace hangsight {
namespace {

constexpr std::int64_t application_id = 0x48616e67;  // "Hang"

// Zero for an empty file.
std::size_t version_of(Db& db, Migrations scripts) {
  const auto owner = db.first<std::int64_t>("PRAGMA application_id");
  const auto version = db.first<std::size_t>("PRAGMA user_version").value_or(0);
  const bool empty = owner == 0 && version == 0 && !db.first<bool>("SELECT 1 FROM sqlite_master");
  if (!empty && owner != application_id) {
    throw std::runtime_error("it is not a Hangsight database; check the path");
  }
  if (version > scripts.size()) {
    throw std::runtime_error(
        fmt::format("its schema is version {}, and this release knows up to {}; use a newer Hangsight",
                    version, scripts.size()));
  }
  return version;
}

}  // namespace

Migrations migrations() {
  static constexpr std::array scripts{
      std::string_view{
#include "store/migrations/1.sql.inc"
      },
  };
  return scripts;
}

Result<> migrate(Db& db, Migrations scripts) {
  const auto found = reading(db, [&] { return version_of(db, scripts); });
  if (!found) return failure(found.error());
  if (*found == scripts.size()) return {};
  if (*found == 0) {
    // Lets pruning shrink the file. It can be chosen only before the first table, and outside a transaction.
    auto chosen = guarded(db.path(), [&] { db.run_script("PRAGMA auto_vacuum = INCREMENTAL"); });
    if (!chosen) return chosen;
  }
  return writing(db, [&] {
    // Another process may have migrated it since the first look.
    for (const std::string_view script : scripts.subspan(version_of(db, scripts))) {
      db.run_script(std::string(script));
    }
    db.run_script(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, scripts.size()));
  });
}

Result<> check_schema(Db& db) {
  return in_read_transaction(db, [&] {
    const std::size_t version = version_of(db, migrations());
    if (version == 0) throw std::runtime_error("it is empty; check the path");
    if (version < migrations().size()) {
      throw std::runtime_error(
          "its schema is older than this release's; start the server on it to migrate it");
    }
  });
}

}  // namespace hangsight
