#include "capture/kernel/blocked_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <climits>
#include <set>

#include "capture/kernel/blocking_calls.h"
#include "capture/kernel/proc_text.h"
#include "core/text.h"
#include "os/files.h"

namespace hangsight {
namespace {

struct Mount {
  std::uint64_t id = 0;
  std::string point;
  std::string description;
};

// mountinfo writes a blank as \040.
std::string unescaped(std::string_view field) {
  std::string text;
  for (std::size_t i = 0; i < field.size(); ++i) {
    const auto code = field[i] == '\\' ? number_in<unsigned char>(field.substr(i + 1, 3), 8) : std::nullopt;
    text += code ? static_cast<char>(*code) : field[i];
    if (code) i += 3;
  }
  return text;
}

// "36 35 0:40 / /scratch rw shared:1 - nfs4 fs1:/export rw"
std::vector<Mount> mounts_of(Tid id) {
  const std::string text = text_in(fmt::format("/proc/{}/mountinfo", id));
  std::vector<Mount> mounts;
  for (const std::string_view line : split(text, '\n')) {
    const auto words = split(line, ' ');
    const auto dash = std::ranges::find(words, "-");
    if (dash - words.begin() < 5 || words.end() - dash < 3) continue;
    const std::string point = unescaped(words[4]);
    mounts.push_back({number_in<std::uint64_t>(words[0]).value_or(0), point,
                      fmt::format("{} ({} from {})", point, dash[1], unescaped(dash[2]))});
  }
  return mounts;
}

// Symbolic links are not followed, since that would touch the mount.
std::string mount_above(Tid id, const std::string& path) {
  Mount deepest;
  for (Mount& mount : mounts_of(id)) {
    const bool above = mount.point == "/" || (path + "/").starts_with(mount.point + "/");
    if (above && mount.point.size() >= deepest.point.size()) deepest = std::move(mount);
  }
  return deepest.description;
}

std::string descriptor_details(Tid id, std::int32_t descriptor) {
  return text_in(fmt::format("/proc/{}/fdinfo/{}", id, descriptor));
}

std::optional<BlockedFile> open_file(Tid id, std::uint64_t descriptor) {
  const auto path = descriptor_path(id, descriptor);
  if (!path) return std::nullopt;
  BlockedFile file{.descriptor = static_cast<std::int32_t>(descriptor), .path = *path};
  if (!path->starts_with('/')) return file;
  const auto mount_id = number_after(descriptor_details(id, *file.descriptor), "mnt_id:");
  for (const Mount& mount : mounts_of(id)) {
    if (mount.id == mount_id) file.mount = mount.description;
  }
  return file;
}

std::optional<BlockedFile> named_file(Tid id, std::int32_t folder, std::uint64_t name_address,
                                      const ProcessMemory& memory) {
  std::string path = memory.read(name_address, PATH_MAX);
  path.resize(std::min(path.find('\0'), path.size()));
  if (path.empty()) return open_file(id, folder);  // as in fstat()
  if (!path.starts_with('/')) {
    const auto base =
        folder == AT_FDCWD ? read_link(fmt::format("/proc/{}/cwd", id)) : descriptor_path(id, folder);
    path = fmt::format("{}/{}", base == "/" ? "" : base.value_or("."), path);
  }
  return BlockedFile{.path = path, .mount = mount_above(id, path)};
}

// In /proc/locks each held lock is followed by its waiters:
//   1: FLOCK ADVISORY WRITE 991 fe:00:1234 0 EOF
//   1: -> FLOCK ADVISORY WRITE 1002 fe:00:1234 0 EOF
// A lock that belongs to an open file and not to a process has the pid -1.
std::optional<Pid> lock_holder(Pid waiter, std::optional<std::uint64_t> inode) {
  const std::string text = text_in("/proc/locks");
  std::optional<Pid> holder;
  for (const std::string_view line : split(text, '\n')) {
    const auto words = split(line, ' ');
    if (words.size() < 7) continue;
    if (words[1] != "->") {
      holder = number_in<Pid>(words[4]);
      continue;
    }
    const auto pid = number_in<Pid>(words[5]);
    const bool same_file = inode && words[6].ends_with(fmt::format(":{}", *inode));
    const bool ours = pid == waiter ? same_file || !inode : pid == -1 && same_file;
    if (ours && holder > 0) return holder;
  }
  return std::nullopt;
}

std::optional<BlockedFile> locked_file(Pid pid, Tid id, std::uint64_t descriptor) {
  auto file = open_file(id, descriptor);
  if (!file) return std::nullopt;
  file->lock_holder_pid = lock_holder(pid, number_after(descriptor_details(id, *file->descriptor), "ino:"));
  if (const auto holder = file->lock_holder_pid) {
    const std::string name = text_in(fmt::format("/proc/{}/comm", *holder));
    file->lock_holder = fmt::format("pid {} ({})", *holder, name.empty() ? "ended" : trimmed(name));
  }
  return file;
}

std::optional<BlockedFile> polled_file(Tid id, const SystemCall& call, const ProcessMemory& memory) {
  const auto entry = call.arguments[1] == 1 ? memory.value_at<pollfd>(call.arguments[0]) : std::nullopt;
  return entry ? open_file(id, entry->fd) : std::nullopt;
}

std::optional<BlockedFile> selected_file(Tid id, const SystemCall& call, const ProcessMemory& memory) {
  const std::size_t count = std::min<std::uint32_t>(call.arguments[0], FD_SETSIZE);
  std::set<std::size_t> descriptors;
  for (const std::uint64_t set : {call.arguments[1], call.arguments[2], call.arguments[3]}) {
    const std::string bits = memory.read(set, (count + CHAR_BIT - 1) / CHAR_BIT);
    for (std::size_t bit = 0; bit < std::min(count, bits.size() * CHAR_BIT); ++bit) {
      if (((bits[bit / CHAR_BIT] >> (bit % CHAR_BIT)) & 1) != 0) descriptors.insert(bit);
    }
  }
  return descriptors.size() == 1 ? open_file(id, *descriptors.begin()) : std::nullopt;
}

}  // namespace

std::optional<std::string> descriptor_path(Tid id, std::uint64_t descriptor) {
  return read_link(fmt::format("/proc/{}/fd/{}", id, static_cast<std::int32_t>(descriptor)));
}

std::optional<BlockedFile> blocked_file(Pid pid, Tid id, const SystemCall& call,
                                        const ProcessMemory& memory) {
  const std::uint64_t first = call.arguments[0];
  switch (blocking_call(call).file) {
    case FileForm::none: break;
    case FileForm::descriptor: return open_file(id, first);
    case FileForm::locked_descriptor: return locked_file(pid, id, first);
    case FileForm::path: return named_file(id, AT_FDCWD, first, memory);
    case FileForm::path_at:
      return named_file(id, static_cast<std::int32_t>(first), call.arguments[1], memory);
    case FileForm::poll_list: return polled_file(id, call, memory);
    case FileForm::select_sets: return selected_file(id, call, memory);
  }
  return std::nullopt;
}

}  // namespace hangsight
