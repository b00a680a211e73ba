#include "store/copies.h"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/Database.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include "os/descriptor.h"
#include "os/files.h"
#include "store/incident_rows.h"

namespace hangsight {

Result<> back_up(Store& store, const std::string& path) {
  if (!Descriptor(open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR))) {
    return failure(system_error_text("cannot make " + path) +
                   "; name a new file in a folder that you may write");
  }
  Result<> copied = guarded(path, [&] {
    SQLite::Database copy(path.starts_with('/') ? path : "./" + path, SQLITE_OPEN_READWRITE);
    // In one step it is one read transaction, which holds up no writer.
    const int status = SQLite::Backup(copy, store.connection().sqlite()).executeStep();
    if (status != SQLITE_DONE) throw SQLite::Exception(sqlite3_errstr(status), status);
    // Without a log, it opens on any file system, and in a folder that cannot be written.
    copy.exec("PRAGMA journal_mode = DELETE");
  });
  if (!copied) unlink(path.c_str());
  return copied;
}

Result<> export_report(const Report& report, const std::string& path) {
  return Store::in_memory().and_then([&](Store store) {
    Db& db = store.connection();
    return writing(db, [&] { write_incident(db, report.incident, &report.snapshot, report.incident.id); })
        .and_then([&] { return back_up(store, path); });
  });
}

}  // namespace hangsight
