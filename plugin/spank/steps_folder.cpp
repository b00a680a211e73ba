#include "steps_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "hangsight/abi/step_file.h"

namespace hangsight::spank {
namespace {

// In seconds. An agent that restarts within the first still learns how a step ended.
constexpr time_t keep_for = 300;
constexpr time_t sweep_every = 60;

// The umask may be the job's.
void make_folder(const Text& path, mode_t mode) {
  if (mkdir(path.c_str(), mode) == 0) chmod(path.c_str(), mode);
}

bool is_older_than(time_t age, const Text& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) != 0 || std::abs(time(nullptr) - status.st_mtime) > age;
}

bool keeper_has_gone(std::string_view name) {
  name.remove_prefix(name.rfind('.') + 1);
  const pid_t keeper = number_in<pid_t>(name).value_or(0);
  return keeper > 0 && kill(keeper, 0) != 0 && errno == ESRCH;
}

// Limits may be the job's too, and a write past this one would kill slurmstepd.
bool is_within_file_limit(std::size_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur;
}

}  // namespace

Text make_steps_folder(const Text& run_dir) {
  const Text folder = Text().add("%s/%s", run_dir.c_str(), abi::steps_folder_name);
  if (run_dir.empty() || folder.empty()) return {};
  const std::string_view path = folder.view();
  for (std::size_t end = 0; (end = path.find('/', end + 1)) != std::string_view::npos;) {
    make_folder(Text().append(up_to(path, end)), 0755);
  }
  make_folder(folder, 0700);
  struct stat status{};
  const bool ours = lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                    status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  return ours ? folder : Text();
}

bool replace_file(const Text& folder, const Text& name, std::span<const iovec> contents) {
  std::size_t bytes = 0;
  for (const iovec& piece : contents) bytes += piece.iov_len;
  if (!is_within_file_limit(bytes)) return false;

  const Text draft = Text().add("%s/.%s", folder.c_str(), name.c_str());
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (file < 0) return false;
  const bool written =
      writev(file, contents.data(), static_cast<int>(contents.size())) == static_cast<ssize_t>(bytes);
  close(file);
  if (written && rename(draft.c_str(), Text().add("%s/%s", folder.c_str(), name.c_str()).c_str()) == 0) {
    return true;
  }
  unlink(draft.c_str());
  return false;
}

void sweep_steps_folder(const Text& folder) {
  // Without the stamp, each of a thousand short steps would look at the files of all the others.
  const Text stamp = Text().append(".swept");
  if (!is_older_than(sweep_every, Text().add("%s/%s", folder.c_str(), stamp.c_str()))) return;
  replace_file(folder, stamp, {});

  DIR* listing = opendir(folder.c_str());
  if (listing == nullptr) return;
  while (const dirent* entry = readdir(listing)) {
    const Text path = Text().add("%s/%s", folder.c_str(), entry->d_name);
    if (keeper_has_gone(entry->d_name) && is_older_than(keep_for, path)) unlink(path.c_str());
  }
  closedir(listing);
}

}  // namespace hangsight::spank
