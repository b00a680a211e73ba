#include "capture/kernel/thread_look.h"

#include <fmt/core.h>
#include <sys/syscall.h>

#include "capture/kernel/proc_text.h"
#include "core/text.h"

namespace hangsight {
namespace {

std::uint64_t register_in(std::string_view word) {
  if (word.starts_with("0x")) word.remove_prefix(2);
  return number_in<std::uint64_t>(word, 16).value_or(0);
}

// "running", or "-1 SP PC" outside a system call, or "NUMBER ARGUMENT*6 SP PC".
void add_position(std::string_view text, ThreadLook& look) {
  const auto words = split(trimmed(text), ' ');
  if (words.size() < 3) return;
  look.place = {register_in(words[words.size() - 2]), register_in(words.back())};
  if (words.size() != 9) return;
  look.call = {.number = number_in<std::int64_t>(words[0]).value_or(SYS_restart_syscall)};
  for (std::size_t i = 0; i < look.call->arguments.size(); ++i) {
    look.call->arguments[i] = register_in(words[i + 1]);
  }
}

// After any stop, four calls go on as restart_syscall. Their arguments are still in the registers.
std::int64_t restarted_call(const ThreadLook& look) {
  if (look.wait_channel.find("poll") != std::string::npos) return SYS_poll;
  if (look.wait_channel.find("futex") != std::string::npos) return SYS_futex;
  if (look.wait_channel.empty()) return SYS_restart_syscall;
  constexpr std::uint64_t lowest_address = 4096;
  const bool starts_with_clock = look.call->arguments[0] < lowest_address;
  return starts_with_clock ? SYS_clock_nanosleep : SYS_nanosleep;
}

}  // namespace

std::optional<ThreadLook> look_at_thread(Pid pid, Tid id) {
  const std::string folder = fmt::format("/proc/{}/task/{}/", pid, id);
  // This waits until a thread that is falling asleep has left the CPU, so the rest is settled afterwards.
  const std::string position = text_in(folder + "syscall");
  const std::string status = text_in(folder + "status");
  const std::string_view state = value_after(status, "State:");
  if (state.empty() || state[0] == 'Z' || state[0] == 'X') return std::nullopt;

  const auto ids = numbers_after(status, "NSpid:");
  ThreadLook look{.name = std::string(value_after(status, "Name:")),
                  .state = state[0] == 'I' ? ThreadState::uninterruptible : ThreadState{state[0]},
                  .inner_id = ids.empty() ? id : static_cast<Tid>(ids.back()),
                  .sleeps = number_after(status, "voluntary_ctxt_switches:").value_or(0)};
  if (const auto tracer = number_after(status, "TracerPid:"); tracer > 0U) {
    look.tracer = static_cast<Pid>(*tracer);
  }
  if (position.starts_with("running")) look.state = ThreadState::running;
  if (look.state == ThreadState::running) return look;

  add_position(position, look);
  if (const std::string channel = text_in(folder + "wchan"); channel != "0") look.wait_channel = channel;
  if (look.call && look.call->number == SYS_restart_syscall) look.call->number = restarted_call(look);
  return look;
}

CpuUse cpu_use(Pid pid, Tid id) {
  const std::string folder = fmt::format("/proc/{}/task/{}/", pid, id);
  return {.time = std::chrono::nanoseconds(number_after(text_in(folder + "schedstat"), "").value_or(0)),
          .turns = number_after(text_in(folder + "status"), "nonvoluntary_ctxt_switches:").value_or(0)};
}

}  // namespace hangsight
