#include "victim.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <thread>

#include "capture/kernel/proc_text.h"
#include "capture/launch.h"
#include "core/text.h"
#include "os/clocks.h"
#include "os/files.h"
#include "os/spawn.h"

namespace hangsight {

std::string built(const std::string& name) { return BINARY_DIR "/" + name; }

bool eventually(const std::function<bool()>& condition) {
  for (const Instant deadline = monotonic_now() + 60s; monotonic_now() < deadline;) {
    if (condition()) return true;
    std::this_thread::sleep_for(2ms);
  }
  return false;
}

Folder::Folder() : path_(std::filesystem::canonical("/tmp") / "hangsight-capture-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error(system_error_text(path_));
  chmod(path_.c_str(), 0755);
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Folder::write(const std::string& name, const std::string& contents, unsigned int mode) const {
  std::string file = *this / name;
  if (const auto written = replace_file(file, contents); !written) throw std::runtime_error(written.error());
  chmod(file.c_str(), mode);
  return file;
}

std::string Folder::copy(const std::string& program, unsigned int mode) const {
  return write(std::string(base_name(program)), read_file(program, SIZE_MAX).value(), mode);
}

Victim::Victim(const std::vector<std::string>& command) {
  id_.pid = spawn(command, {}, Streams{STDERR_FILENO, STDERR_FILENO, STDERR_FILENO}).value();
  const std::string stat = text_in(fmt::format("/proc/{}/stat", pid()));
  id_.start_ticks =
      number_in<std::uint64_t>(split(std::string_view(stat).substr(stat.rfind(')')), ' ').at(20)).value();
}

Victim::~Victim() {
  kill(-pid(), SIGKILL);
  for (int status = 0; waitpid(pid(), &status, 0) == pid() && WIFSTOPPED(status);) continue;
}

std::string Victim::name() const {
  return std::string(trimmed(text_in(fmt::format("/proc/{}/comm", pid()))));
}

char Victim::state() const {
  return value_after(text_in(fmt::format("/proc/{}/status", pid())), "State:").at(0);
}

bool Victim::blocks_in(long call, std::size_t threads, const std::string& named) const {
  const std::string tasks = fmt::format("/proc/{}/task/", pid());
  const auto is_blocked = [&](const std::string& id) {
    if (trimmed(text_in(tasks + id + "/comm")) != named) return false;
    const std::string position = text_in(tasks + id + "/syscall");
    const auto number = number_in<long>(position.substr(0, position.find(' ')));
    // A call can pass through state D on its way, as for a page fault.
    const std::string_view asleep = call == SYS_vfork ? "D" : "S";
    return (number == call || number == SYS_restart_syscall) &&
           value_after(text_in(tasks + id + "/status"), "State:").starts_with(asleep);
  };
  return eventually(
      [&] { return std::cmp_equal(std::ranges::count_if(list_folder(tasks), is_blocked), threads); });
}

bool Victim::goes_on() const {
  const auto rounds = [&] { return number_in<std::uint64_t>(name()).value_or(0); };
  const std::uint64_t before = rounds();
  return eventually([&] { return rounds() > before + 1 || state() == 'Z'; }) && state() != 'Z';
}

std::vector<std::string> as_nobody(std::vector<std::string> command) {
  command.insert(command.begin(), {"setpriv", "--reuid=65534", "--regid=65534", "--groups=4242"});
  return command;
}

CaptureOrder order_for(const std::vector<CaptureTarget>& targets) {
  return {.uid = geteuid(),
          .gid = getegid(),
          .targets = targets,
          .sample_gap = 5ms,
          .timeout = 1h,
          .deadline = 5min};
}

Capture capture_of(const Victim& victim, std::int32_t samples) {
  CaptureOrder order = order_for({victim.target()});
  order.samples = samples;
  return capture(helper_path, order);
}

const Thread& main_thread(const Capture& result) { return result.processes.at(0).process.threads.at(0); }

const Stack& main_stack(const Capture& result) { return result.stacks.at(main_thread(result).samples.at(0)); }

std::string functions_of(const Stack& stack) {
  std::vector<std::string> names(stack.frames.size());
  std::ranges::transform(stack.frames, names.begin(), &Frame::function);
  return fmt::format("{}", fmt::join(names, " > "));
}

}  // namespace hangsight
