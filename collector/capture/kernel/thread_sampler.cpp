#include "capture/kernel/thread_sampler.h"

#include <fmt/core.h>

#include "capture/kernel/thread_stop.h"
#include "capture/kernel/timer_sample.h"
#include "os/clocks.h"

namespace hangsight {
namespace {

constexpr int most_attempts = 20;

bool is_at(const Registers& registers, const RestingPlace& place) {
  return registers[stack_pointer_register] == place.stack_pointer &&
         registers[instruction_register] == place.instruction;
}

// A thread that is woken again and again from such a wait is at work, though every look finds it asleep.
bool only_others_can_end(Activity wait) {
  return wait == Activity::futex || wait == Activity::io || wait == Activity::child ||
         wait == Activity::endless;
}

}  // namespace

ThreadSampler::ThreadSampler(Pid pid, ThreadLook first, Thread thread, const ProcessMemory& memory)
    : pid_(pid), first_(std::move(first)), memory_(&memory), copy_{.thread = std::move(thread)} {}

std::optional<ThreadLook> ThreadSampler::look_again() {
  Thread& thread = copy_.thread;
  auto look = look_at_thread(pid_, thread.id);
  const bool changed = !look || activity_of(thread.id, *look) != thread.activity ||
                       (look->sleeps != first_.sleeps && only_others_can_end(thread.activity));
  if (changed) thread = {.id = thread.id, .name = thread.name, .activity = Activity::running};
  return look;
}

// None if the thread moved while its stack was being read.
std::optional<StackCopy> ThreadSampler::copy_resting(const RestingPlace& place) {
  Registers registers;
  registers[stack_pointer_register] = place.stack_pointer;
  registers[instruction_register] = place.instruction;
  StackCopy copy = copy_stack(registers, *memory_);
  const auto after = look_again();
  if (!after || after->place != place) return std::nullopt;
  return copy;
}

// None if the thread left the CPU first.
Result<std::optional<StackCopy>> ThreadSampler::copy_running(Instant deadline) {
  const auto timer = TimerSample::request(copy_.thread.id);
  while (monotonic_now() < deadline) {
    if (auto copy = timer ? timer->await(10ms) : std::nullopt) return copy;
    const auto look = look_again();
    if (!look || look->state != ThreadState::running) return std::nullopt;
    if (timer) continue;
    if (look->tracer) {
      return failure(fmt::format("traced by pid {}; detach that debugger and try again", *look->tracer));
    }
    return stop_and_copy(copy_.thread.id, *memory_);
  }
  return failure("it got no time on a CPU before the deadline");
}

Result<std::size_t> ThreadSampler::sample(Instant deadline) {
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    const auto look = look_again();
    if (!look) return 0;
    const bool running = look->state == ThreadState::running;
    if (!running && !look->place) return failure("the kernel does not show its registers");
    auto attempted = running ? copy_running(deadline) : copy_resting(*look->place);
    if (!attempted) return failure(attempted.error());
    if (std::optional<StackCopy>& copy = *attempted) {
      copy->was_running = running;
      return copy_.samples.emplace_back(*std::move(copy)).bytes.size();
    }
  }
  return failure("it never stayed asleep or awake for long enough");
}

void ThreadSampler::complete_registers() {
  const auto look = look_again();
  if (!look || !look->place || look->sleeps != first_.sleeps || copy_.samples.empty()) return;
  if (!may_stop_unnoticed(copy_.thread.id, *look)) return;
  const auto stopped = stop_and_copy(copy_.thread.id, *memory_);
  if (!stopped || !is_at(stopped->registers, *look->place)) return;
  for (StackCopy& copy : copy_.samples) {
    if (is_at(copy.registers, *look->place)) copy.registers = stopped->registers;
  }
}

}  // namespace hangsight
