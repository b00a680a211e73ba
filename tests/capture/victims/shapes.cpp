// shapes MODE pauses at the end of a stack of some shape.
#include <execinfo.h>
#include <link.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <string_view>

#include "ready.h"
#include "waiting.h"

namespace mesh {

[[gnu::always_inline]] inline void rest() {
  ready();
  pause();  // the line of rest
}

template <class T>
T exchange(T value) {
  rest();  // the line of exchange
  return value;
}

}  // namespace mesh

namespace {

std::array<char, 1 << 16> handler_stack;

void rest_in_handler(int) { mesh::exchange(0); }

void fault() { *static_cast<volatile int*>(nullptr) = 1; }  // the line of the fault

void fault_with_handler() {
  const stack_t stack{.ss_sp = handler_stack.data(), .ss_size = handler_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = rest_in_handler;
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGSEGV, &action, nullptr);
  fault();
}

void descend(int depth) { depth > 0 ? descend(depth - 1) : mesh::rest(); }

void hold_large_array() {
  [[maybe_unused]] std::array<volatile char, 1 << 20> array{};
  mesh::exchange(0);
}

int print_module(dl_phdr_info* module, std::size_t, void*) {
  const Elf64_Phdr* last = nullptr;
  for (int i = 0; i < module->dlpi_phnum; ++i) {
    if (module->dlpi_phdr[i].p_type == PT_LOAD) last = &module->dlpi_phdr[i];
  }
  if (last == nullptr) return 0;
  std::printf("module %lu %lu %s\n", module->dlpi_addr, module->dlpi_addr + last->p_vaddr + last->p_memsz,
              module->dlpi_name);
  return 0;
}

void print_returns() {
  std::array<void*, 32> returns{};
  const int count = backtrace(returns.data(), returns.size());
  for (int i = 0; i < count; ++i) std::printf("return %lu\n", reinterpret_cast<std::uintptr_t>(returns[i]));
}

const std::uint64_t* stack_end = nullptr;

void print_crash(int, siginfo_t*, void* context) {
  const greg_t* saved = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  std::printf("registers %lld %lld %lld\n", saved[REG_RBP], saved[REG_RSP], saved[REG_RIP]);
  for (const auto* word = reinterpret_cast<const std::uint64_t*>(saved[REG_RSP]); word < stack_end; ++word) {
    std::printf("word %lu\n", *word);
  }
  std::fflush(stdout);
  _exit(0);
}

void (*volatile nowhere)() = nullptr;

void call_nowhere() { nowhere(); }

// Prints what the probe would have saved.
void leave_remains(void (*crash)()) {
  dl_iterate_phdr(print_module, nullptr);
  print_returns();  // the line of leave_remains
  struct sigaction action{};
  action.sa_sigaction = print_crash;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);
  crash();
}

}  // namespace

int main(int count, char** arguments) {
  stack_end = reinterpret_cast<const std::uint64_t*>(arguments);
  const std::string_view mode = count > 1 ? arguments[1] : "";
  if (mode == "plain") mesh::exchange(0);
  if (mode == "handler") fault_with_handler();
  if (mode == "deep") descend(1000);
  if (mode == "large") hold_large_array();
  if (mode == "variable") wait_past_variable_array(count * 100);
  if (mode == "fault") leave_remains(fault);
  if (mode == "bad_call") leave_remains(call_nowhere);
  return 1;
}
