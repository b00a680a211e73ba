#include "os/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "os/descriptor.h"

namespace hangsight {

std::string system_error_text(std::string_view what) {
  const std::string cause = std::generic_category().message(errno);
  return fmt::format("{}: {}", what, cause);
}

Result<std::string> read_file(const std::string& path, std::size_t most_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return failure(system_error_text(path));
  std::string contents;
  std::array<char, 16384> block;
  while (contents.size() <= most_bytes) {
    const ssize_t got = TEMP_FAILURE_RETRY(read(file.get(), block.data(), block.size()));
    if (got < 0) return failure(system_error_text(path));
    if (got == 0) return contents;
    contents.append(block.data(), static_cast<std::size_t>(got));
  }
  return failure(fmt::format("{}: longer than the limit of {} bytes", path, most_bytes));
}

Result<> replace_file(const std::string& path, std::string_view contents) {
  const std::string draft = path + ".new";
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600));
  if (!file) return failure(system_error_text(draft));
  while (!contents.empty()) {
    const ssize_t put = TEMP_FAILURE_RETRY(write(file.get(), contents.data(), contents.size()));
    if (put < 0) break;
    contents.remove_prefix(static_cast<std::size_t>(put));
  }
  if (contents.empty() && fsync(file.get()) == 0 && std::rename(draft.c_str(), path.c_str()) == 0) return {};
  auto error = failure(system_error_text(path));
  unlink(draft.c_str());
  return error;
}

Result<> make_folder(const std::string& path, unsigned mode) {
  std::error_code error;
  if (std::filesystem::create_directories(path, error)) chmod(path.c_str(), mode);
  if (error) return failure(fmt::format("{}: {}", path, error.message()));
  return {};
}

std::optional<std::string> read_link(const std::string& path) {
  std::array<char, PATH_MAX> target;
  const ssize_t length = readlink(path.c_str(), target.data(), target.size());
  if (length < 0) return std::nullopt;
  return std::string(target.data(), static_cast<std::size_t>(length));
}

// std::filesystem would stat the entries, and those of /proc/PID/fd may lead to a mount that hangs.
std::vector<std::string> list_folder(const std::string& path) {
  const auto close_folder = [](DIR* open_folder) { closedir(open_folder); };
  const std::unique_ptr<DIR, decltype(close_folder)> folder(opendir(path.c_str()));
  std::vector<std::string> names;
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

}  // namespace hangsight
