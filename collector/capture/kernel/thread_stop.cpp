#include "capture/kernel/thread_stop.h"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstddef>

#include "os/files.h"

namespace hangsight {
namespace {

// ERESTARTNOHAND, which only the kernel and tracers see: run the call again, unless a signal handler runs.
constexpr std::intptr_t restart_unless_handled = -514;

Registers in_dwarf_order(const user_regs_struct& r) {
  return {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
          r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip};
}

// A thread may enter epoll_wait or the like just as it is stopped, and such calls fail at any stop.
// EINTR means that a call did nothing, except from close, which has given up its descriptor.
void hide_interruption(Tid id, const user_regs_struct& registers) {
  const auto call = static_cast<std::int64_t>(registers.orig_rax);
  if (call < 0 || call == SYS_close || static_cast<std::int64_t>(registers.rax) != -EINTR) return;
  ptrace(PTRACE_POKEUSER, id, offsetof(user_regs_struct, rax), restart_unless_handled);
}

}  // namespace

Result<StackCopy> stop_and_copy(Tid id, const ProcessMemory& memory) {
  if (ptrace(PTRACE_SEIZE, id, nullptr, nullptr) != 0) return failure(system_error_text("ptrace"));
  ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
  // With WNOWAIT, a signal that stopped the thread is still delivered if we are killed before we let go.
  siginfo_t stop{};
  const int waited = TEMP_FAILURE_RETRY(waitid(P_PID, id, &stop, WSTOPPED | WEXITED | WNOWAIT | __WALL));
  if (waited != 0 || stop.si_code != CLD_TRAPPED) return failure("it has ended");

  const bool delivers_signal = (stop.si_status >> 8) != PTRACE_EVENT_STOP;
  const std::intptr_t signal = stop.si_status & 0x7f;
  const bool stopped_by_another = !delivers_signal && signal != SIGTRAP;
  Result<StackCopy> copy = failure("it has ended");
  if (user_regs_struct registers{}; ptrace(PTRACE_GETREGS, id, nullptr, &registers) == 0) {
    if (!stopped_by_another) hide_interruption(id, registers);
    copy = copy_stack(in_dwarf_order(registers), memory);
  }
  ptrace(PTRACE_DETACH, id, nullptr, delivers_signal ? signal : 0);
  return copy;
}

}  // namespace hangsight
