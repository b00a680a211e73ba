#include "node/proc.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "os/files.h"

namespace hangsight {
namespace {

std::string path_of(Pid pid, std::string_view name) { return fmt::format("/proc/{}/{}", pid, name); }

std::string contents_of(Pid pid, std::string_view name) { return read_file(path_of(pid, name)).value_or(""); }

// The number on the line that starts with `key`.
std::uint64_t figure(std::string_view text, std::string_view key, int base = 10) {
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(key))
      return number_in<std::uint64_t>(trimmed(line.substr(key.size())), base).value_or(0);
  }
  return 0;
}

bool is_stored_file(std::string_view target) {
  constexpr std::array<std::string_view, 4> others{"/dev/", "/proc/", "/sys/", "/memfd:"};
  return target.starts_with('/') &&
         std::ranges::none_of(others, [&](std::string_view prefix) { return target.starts_with(prefix); });
}

// `line` has a system call's number, and then its arguments in hexadecimal.
bool is_endless_wait(std::string_view line) {
  const auto words = split(line, ' ');
  if (words.size() < 7) return false;
  const auto is_null = [&](std::size_t argument) { return words[argument] == "0x0"; };
  const auto is_minus_one = [&](std::size_t argument) { return words[argument].ends_with("ffffffff"); };
  switch (number_in<int>(words[0]).value_or(-1)) {
    case SYS_wait4:
    case SYS_waitid:
    case SYS_read:
    case SYS_readv:
    case SYS_splice:
    case SYS_pause:
    case SYS_rt_sigsuspend: return true;
    case SYS_poll: return is_minus_one(3);
    case SYS_epoll_wait:
    case SYS_epoll_pwait: return is_minus_one(4);
    case SYS_ppoll: return is_null(3);
    case SYS_futex: return is_null(4);
    case SYS_select:
    case SYS_pselect6: return is_null(5);
    default: return false;
  }
}

}  // namespace

std::optional<ProcStat> read_stat(Pid pid) {
  const std::string text = contents_of(pid, "stat");
  // The name before this may hold anything, brackets and spaces too.
  const auto fields = split(std::string_view(text).substr(text.rfind(')') + 1), ' ');
  constexpr std::size_t first_field = 3;
  if (fields.size() < 20) return std::nullopt;
  const auto field = [&](std::size_t number) {
    return number_in<std::uint64_t>(fields[number - first_field]).value_or(0);
  };
  const char state = fields[0].front();
  // A main thread that has called pthread_exit is a zombie while the other threads run on.
  if ((state == 'Z' || state == 'X') && field(20) <= 1) return std::nullopt;
  static const auto ticks_per_second = static_cast<std::uint64_t>(sysconf(_SC_CLK_TCK));
  return ProcStat{.parent = static_cast<Pid>(field(4)),
                  .start_ticks = field(22),
                  .running = state == 'R',
                  .stopped = state == 'T',
                  .cpu = Duration((field(14) + field(15) + field(16) + field(17)) * 1000 / ticks_per_second),
                  .reaped_faults = field(11)};
}

ProcIo read_io(Pid pid) {
  const std::string text = contents_of(pid, "io");
  return {figure(text, "rchar:"), figure(text, "wchar:"), figure(text, "read_bytes:"),
          figure(text, "write_bytes:")};
}

std::uint64_t read_sleeps(Pid pid) { return figure(contents_of(pid, "status"), "voluntary_ctxt_switches:"); }

std::vector<Pid> read_children(Pid pid) {
  std::vector<Pid> children;
  for (const std::string& thread : list_folder(path_of(pid, "task"))) {
    const std::string text = contents_of(pid, fmt::format("task/{}/children", thread));
    for (const std::string_view word : split(text, ' ')) {
      if (const auto child = number_in<Pid>(word)) children.push_back(*child);
    }
  }
  return children;
}

std::string read_executable(Pid pid) {
  constexpr std::string_view mark = " (deleted)";
  std::string path = read_link(path_of(pid, "exe")).value_or("");
  if (path.ends_with(mark)) path.resize(path.size() - mark.size());
  return path;
}

std::vector<std::string> read_arguments(Pid pid) {
  const std::string text = contents_of(pid, "cmdline");
  const auto words = split(text, '\0');
  return {words.begin(), words.end()};
}

Environment::Environment(Pid pid) : entries_(contents_of(pid, "environ")) {}

std::optional<std::string_view> Environment::get(std::string_view name) const {
  for (const std::string_view entry : split(entries_, '\0')) {
    if (entry.starts_with(name) && entry.substr(name.size()).starts_with('='))
      return entry.substr(name.size() + 1);
  }
  return std::nullopt;
}

std::uint64_t output_offsets(Pid pid) {
  std::uint64_t sum = 0;
  for (const std::string& descriptor : list_folder(path_of(pid, "fd"))) {
    const std::string target = read_link(path_of(pid, "fd/" + descriptor)).value_or("");
    if (!is_stored_file(target)) continue;
    const std::string info = contents_of(pid, "fdinfo/" + descriptor);
    if ((figure(info, "flags:", 8) & O_ACCMODE) != O_RDONLY)
      sum += stable_hash(target) * figure(info, "pos:");
  }
  return sum;
}

bool holds_posix_timer(Pid pid) { return !contents_of(pid, "timers").empty(); }

bool only_waits(Pid pid) {
  const std::vector<std::string> threads = list_folder(path_of(pid, "task"));
  return !threads.empty() && std::ranges::all_of(threads, [&](const std::string& thread) {
    return is_endless_wait(contents_of(pid, fmt::format("task/{}/syscall", thread)));
  });
}

Descriptor open_process(const ProcessId& id) {
  Descriptor process(static_cast<int>(syscall(SYS_pidfd_open, id.pid, 0)));
  // Checked after opening, so that the pid cannot pass to another process in between.
  const auto stat = read_stat(id.pid);
  if (!stat || stat->start_ticks != id.start_ticks) return {};
  return process;
}

void signal_process(const ProcessId& id, int number) {
  if (const Descriptor process = open_process(id))
    syscall(SYS_pidfd_send_signal, process.get(), number, nullptr, 0);
}

// pidfd_getfd, since opening /proc/PID/fd/N would open whatever the job has put there meanwhile.
Descriptor find_memfd(const ProcessId& id, std::string_view name) {
  const std::string wanted = fmt::format("/memfd:{} (deleted)", name);
  for (const std::string& descriptor : list_folder(path_of(id.pid, "fd"))) {
    if (read_link(path_of(id.pid, "fd/" + descriptor)) != wanted) continue;
    const int number = number_in<int>(descriptor).value_or(-1);
    return Descriptor(static_cast<int>(syscall(SYS_pidfd_getfd, open_process(id).get(), number, 0)));
  }
  return {};
}

std::uint64_t oom_kills() { return figure(read_file("/proc/vmstat").value_or(""), "oom_kill "); }

}  // namespace hangsight
