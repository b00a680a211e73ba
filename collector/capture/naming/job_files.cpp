#include "capture/naming/job_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "capture/bounds.h"
#include "os/files.h"

namespace hangsight {

std::string path_through(const Descriptor& file) { return "/proc/self/fd/" + std::to_string(file.get()); }

Result<Descriptor> open_regular_file(const std::string& path) {
  const Descriptor handle(open(path.c_str(), O_PATH | O_CLOEXEC));
  struct stat status{};
  if (!handle || fstat(handle.get(), &status) != 0) return failure(system_error_text(path));
  if (!S_ISREG(status.st_mode)) return failure(path + ": not a regular file");
  Descriptor file(open(path_through(handle).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return failure(system_error_text(path));
  return file;
}

Result<std::string> output_tail(const std::string& path) {
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) return "";
  const auto file = open_regular_file(path);
  if (!file) return failure(file.error());
  std::string tail(capture_limits::output_tail_bytes, '\0');
  const off_t start = std::max<off_t>(lseek(file->get(), 0, SEEK_END) - std::ssize(tail), 0);
  const ssize_t got = pread(file->get(), tail.data(), tail.size(), start);
  if (got < 0) return failure(system_error_text(path));
  tail.resize(static_cast<std::size_t>(got));
  // Drop the line whose start is missing, unless it is the only one.
  if (const std::size_t end = tail.find('\n'); start > 0 && end < tail.size() - 1) tail.erase(0, end + 1);
  return tail;
}

}  // namespace hangsight
