// How a database file is made and opened.
#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <cctype>
#include <cerrno>

#include "os/descriptor.h"
#include "os/files.h"
#include "store/schema.h"

namespace hangsight {
namespace {

// As a URI, no path has a special meaning, as ":memory:" or one that begins with "file:" would.
std::string uri_of(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "file:./";
  for (const unsigned char byte : path) {
    uri += std::isalnum(byte) != 0 || byte == '/' ? std::string(1, static_cast<char>(byte))
                                                  : fmt::format("%{:02X}", byte);
  }
  return uri;
}

// A file that exists is not opened here: closing it would drop the locks that SQLite holds for this process.
Result<> create_if_missing(const std::string& path) {
  for (auto slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    const std::string folder = path.substr(0, slash);
    if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
      return failure(system_error_text(fmt::format("cannot make the folder {} for the database", folder)));
    }
  }
  const Descriptor file(open(path.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file && errno != EEXIST) return failure(system_error_text("cannot make the database " + path));
  return {};
}

// SQLite makes a log and an index beside the file even to read it. Whoever may write there removes them
// again, and root gives them to the file's owner meanwhile. Anybody else's would lock the owner out.
bool may_make_side_files(const std::string& real_path, const struct stat& status) {
  const std::string folder = real_path.substr(0, real_path.rfind('/') + 1);
  return (geteuid() == 0 || geteuid() == status.st_uid) && eaccess(real_path.c_str(), W_OK) == 0 &&
         eaccess(folder.c_str(), W_OK) == 0;
}

Result<std::shared_ptr<Db>> connect_to_read(const std::string& path) {
  struct stat status{};
  const std::unique_ptr<char, decltype(&free)> resolved(realpath(path.c_str(), nullptr), free);
  if (!resolved || stat(resolved.get(), &status) != 0 || eaccess(resolved.get(), R_OK) != 0) {
    return failure(system_error_text("cannot read the database " + path));
  }
  if (!S_ISREG(status.st_mode)) return failure(fmt::format("database {}: it is not a file", path));
  const std::string real_path = resolved.get();
  std::string uri = uri_of(real_path);
  int flags = SQLITE_OPEN_READONLY;
  if (const bool has_log = access((real_path + "-wal").c_str(), F_OK) == 0; !has_log) {
    if (may_make_side_files(real_path, status)) {
      flags = SQLITE_OPEN_READWRITE;
    } else {
      uri += "?immutable=1";
    }
  }
  std::shared_ptr<Db> db;
  return guarded(path,
                 [&] {
                   db = std::make_shared<Db>(path, uri, flags | SQLITE_OPEN_URI);
                   db->run_script("PRAGMA query_only = ON; PRAGMA trusted_schema = OFF");
                 })
      .map([&] { return db; });
}

}  // namespace

Result<Store> Store::open_to_write(const std::string& path) {
  Store store;
  const auto connect = [&] {
    store.connection_ = std::make_shared<Db>(path, uri_of(path), SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI);
  };
  // The last statement makes the log, by which a reader knows that the file has a writer.
  const auto tune = [&] {
    store.connection().run_script(R"(
        PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16777216;
        SELECT count(*) FROM fact)");
  };
  return create_if_missing(path)
      .and_then([&] { return guarded(path, connect); })
      .and_then([&] { return migrate(store.connection()); })
      .and_then([&] { return guarded(path, tune); })
      .map([&] { return store; });
}

Result<Store> Store::in_memory() {
  const std::string name = ":memory:";
  Store store;
  return guarded(name, [&] { store.connection_ = std::make_shared<Db>(name, name, SQLITE_OPEN_READWRITE); })
      .and_then([&] { return migrate(store.connection()); })
      .map([&] { return store; });
}

Result<Store> Store::open_to_read(const std::string& path) {
  return connect_to_read(path).and_then([](std::shared_ptr<Db> db) {
    Store store;
    store.connection_ = std::move(db);
    return check_schema(store.connection()).map([&] { return store; });
  });
}

}  // namespace hangsight
