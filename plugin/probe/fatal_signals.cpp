#include "fatal_signals.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "page_file.h"
#include "stacks.h"
#include "thread.h"

namespace hangsight::probe {
namespace {

struct Disposition {
  struct sigaction action;
  bool deadly;  // the default, or a runtime's handler that prints a backtrace and dies
};

constinit std::array<Disposition, SIGSEGV + 1> earlier{};
constinit std::atomic<bool> saving = false;
constinit bool installed = false;

bool is_deadly(const struct sigaction& action) {
  if (action.sa_handler == SIG_DFL) return true;
  Dl_info owner{};
  if (dladdr(reinterpret_cast<void*>(action.sa_handler), &owner) == 0 || owner.dli_fname == nullptr)
    return false;
  for (const char* runtime : {"/libopen-pal", "/libgfortran", "/libucs."}) {
    if (std::strstr(owner.dli_fname, runtime) != nullptr) return true;
  }
  return false;
}

// A program that chains to the handler it replaced may pass only the number. The kernel puts the two
// structures side by side.
bool from_kernel(const siginfo_t* info, const void* context) {
  constexpr Word kernel_context_size = 304;
  return reinterpret_cast<Word>(info) - reinterpret_cast<Word>(context) == kernel_context_size;
}

// Reads through the kernel, since the stack may end, or the stack pointer be wild.
std::size_t copy_memory(void* to, Word from, std::size_t bytes) {
  std::size_t done = 0;
  while (done < bytes) {
    const std::size_t part =
        std::min(bytes - done, page_start(from + done) + memory_page_size - (from + done));
    const iovec local{static_cast<char*>(to) + done, part};
    const iovec remote{reinterpret_cast<void*>(from + done), part};
    if (syscall(SYS_process_vm_readv, getpid(), &local, 1, &remote, 1, 0) <= 0) break;
    done += part;
  }
  return done;
}

void save_stack(Word stack_pointer) {
  constexpr Word red_zone = 128;
  constexpr int most_skipped_pages = 4096;
  auto& memory = page->signal_memory;
  Word start = (stack_pointer - red_zone) & ~Word{7};
  std::size_t bytes = 0;
  // After an overflow, the pointer is below the stack.
  for (int skipped = 0; skipped < most_skipped_pages; ++skipped) {
    bytes = copy_memory(memory.rows.data(), start, sizeof memory.rows);
    if (bytes != 0) break;
    start = page_start(start) + memory_page_size;
  }
  page->signal.memory_start = start;
  memory.used = bytes / sizeof(Word);
}

// MPICH 5 and MVAPICH 4 ask the launcher to abort, run on, and crash unless the launcher is quicker.
bool is_dying_of_error() { return page->header.error.set != 0 && is_for_good(page->header.error); }

// False if an earlier failure is kept instead, as when a handler ends in abort().
bool save_signal(int number, const siginfo_t& info, const ucontext_t& context) {
  if (!owns_page() || stands(page->header.signal) || is_dying_of_error() || saving.exchange(true))
    return false;
  constexpr std::array dwarf_order{REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                   REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                   REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  const bool fault = info.si_code > 0;
  page->header.signal.set = 0;
  page->signal = {.number = number,
                  .tid = gettid(),
                  .address = fault ? reinterpret_cast<Word>(info.si_addr) : 0,
                  .from_outside = !fault && info.si_pid != getpid()};
  for (std::size_t i = 0; i < dwarf_order.size(); ++i) {
    page->signal.registers[i] = context.uc_mcontext.gregs[dwarf_order[i]];
  }
  save_stack(context.uc_mcontext.gregs[REG_RSP]);
  keep_order();
  page->header.signal = mark_failure(earlier[number].deadly);
  save_modules();
  saving = false;
  return true;
}

void on_signal(int number, siginfo_t* info, void* context);

bool is_ours(int number) {
  struct sigaction now{};
  return sigaction(number, nullptr, &now) == 0 && now.sa_sigaction == on_signal;
}

// Steps aside, so that the signal arrives again with no frame of ours on the stack.
void deliver_again(int number, const siginfo_t* info) {
  sigaction(number, &earlier[number].action, nullptr);
  if (info == nullptr || syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, info) != 0) raise(number);
}

void call_earlier_handler(int number, siginfo_t* info, void* context) {
  const struct sigaction& action = earlier[number].action;
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(number, info, context);
  } else {
    action.sa_handler(number);
  }
}

// The program's handler has returned. If it restored the default, it means to die.
void note_handled(int number, const siginfo_t& info) {
  struct sigaction now{};
  sigaction(number, nullptr, &now);
  const bool aborting = number == SIGABRT && info.si_code == SI_TKILL && info.si_pid == getpid();
  if (now.sa_handler == SIG_DFL || aborting) return;
  page->header.signal.set = 0;
  // Collectors and pagers take such signals all the time, and must not pay for a saved stack each.
  if (now.sa_sigaction == on_signal) sigaction(number, &earlier[number].action, nullptr);
}

void on_signal(int number, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const bool described = from_kernel(info, context);
  const bool saved = described && save_signal(number, *info, *static_cast<const ucontext_t*>(context));
  const Disposition& disposition = earlier[number];
  const bool step_aside = disposition.action.sa_handler == SIG_DFL || (disposition.deadly && is_ours(number));
  if (step_aside) deliver_again(number, described ? info : nullptr);
  errno = saved_errno;
  if (step_aside) return;
  call_earlier_handler(number, info, context);
  if (saved) note_handled(number, *info);
}

// Lets the handler run when the main thread has overflowed its stack.
void provide_signal_stack() {
  constexpr std::size_t size = std::size_t{1} << 20;
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
  stack = {.ss_sp = reserve_memory(size), .ss_size = size};
  if (stack.ss_sp != nullptr) sigaltstack(&stack, nullptr);
}

void watch(int number) {
  Disposition& disposition = earlier[number];
  if (sigaction(number, nullptr, &disposition.action) != 0 || disposition.action.sa_handler == SIG_IGN)
    return;
  disposition.deadly = is_deadly(disposition.action);
  // A handler that the probe will call itself gets the mask and flags that it asked for.
  struct sigaction ours = disposition.action;
  ours.sa_sigaction = on_signal;
  ours.sa_flags = SA_SIGINFO | (disposition.deadly ? SA_ONSTACK : ours.sa_flags);
  if (number == SIGSEGV && disposition.deadly) provide_signal_stack();
  sigaction(number, &ours, nullptr);
}

}  // namespace

void watch_fatal_signals() {
  if (std::exchange(installed, true)) return;
  for (const int number : {SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGSEGV}) watch(number);
}

}  // namespace hangsight::probe
