#include "store/incident_rows.h"
#include "store/run_rows.h"

namespace hangsight {
namespace {

// Keeps the log small, and lets other writers in between.
constexpr int most_per_transaction = 500;

struct Record {
  std::int64_t id = 0;
  WallTime time;
  bool is_incident = false;
};

// Runs and incidents go in one order of time, so that blame is always weighed against runs of the same
// period.
std::optional<Record> oldest_record(Db& db) {
  Rows row = db.query(R"(
      SELECT * FROM (SELECT id, detected, 1 FROM incident WHERE state <> 'open' ORDER BY detected LIMIT 1)
      UNION ALL SELECT * FROM (SELECT id, ended, 0 FROM run ORDER BY ended LIMIT 1)
      ORDER BY 2 LIMIT 1)");
  if (!row.next()) return std::nullopt;
  Record record;
  row.take_into(record.id, record.time, record.is_incident);
  return record;
}

std::uint64_t bytes_in_use(Db& db) {
  const auto figure = [&](const char* pragma) { return db.first<std::uint64_t>(pragma).value_or(0); };
  return (figure("PRAGMA page_count") - figure("PRAGMA freelist_count")) * figure("PRAGMA page_size");
}

}  // namespace

Result<std::size_t> Store::prune(std::optional<WallTime> before, std::optional<std::uint64_t> most_bytes) {
  Db& db = connection();
  std::size_t incidents = 0;
  const auto drop_one = [&] {
    const auto record = oldest_record(db);
    if (!record) return false;
    const bool too_old = before && record->time < *before;
    if (!too_old && !(most_bytes && bytes_in_use(db) > *most_bytes)) return false;
    if (record->is_incident) {
      erase_incident(db, record->id);
      ++incidents;
    } else {
      erase_run(db, record->id);
    }
    return true;
  };
  for (bool more = true; more;) {
    const Result<> written = writing(db, [&] {
      for (int count = 0; more && count < most_per_transaction; ++count) more = drop_one();
      db.run_script("PRAGMA incremental_vacuum");
    });
    if (!written) return failure(written.error());
  }
  // The file shrinks only at a checkpoint.
  return guarded(db.path(), [&] { db.run_script("PRAGMA wal_checkpoint(PASSIVE)"); }).map([&] {
    return incidents;
  });
}

}  // namespace hangsight
