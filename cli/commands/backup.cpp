#include "commands/backup.h"

#include "config/config.h"
#include "store/copies.h"

namespace hangsight {

// The server is not asked to do this: it would write, as root, to a path that a client chose.
Result<int> backup_command(const Session& session, const std::string& path) {
  Result<std::string> source = session.database;
  if (session.database.empty()) {
    source = load_settings(session.config).map([](const Settings& settings) { return settings.database; });
  }
  return source.and_then(Store::open_to_read)
      .map_error([](const std::string& error) {
        return error + " (a backup is made on the server's host, by its user)";
      })
      .and_then([&](Store store) { return back_up(store, path); })
      .map([] { return 0; });
}

}  // namespace hangsight
