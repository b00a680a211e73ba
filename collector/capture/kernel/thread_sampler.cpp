#include "capture/kernel/thread_sampler.h"

#include <fmt/core.h>

#include <thread>

#include "capture/kernel/thread_stop.h"
#include "capture/kernel/timer_sample.h"
#include "os/clocks.h"

namespace hangsight {
namespace {

constexpr int most_attempts = 20;

constexpr const char* starved = "it got too little time on a CPU before the deadline";

// How long a thread must have been seen to stay asleep, or to stay on a CPU, before it is stopped.
constexpr Duration shortest_watch = 10ms;

// One that yields at every turn, on a crowded node, would take minutes to use that much time.
bool has_had_a_good_run(const CpuUse& before, const CpuUse& after) {
  constexpr std::uint64_t many_turns = 50;
  return after.time - before.time >= shortest_watch || after.turns >= before.turns + many_turns;
}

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
    : pid_(pid),
      first_(std::move(first)),
      memory_(&memory),
      copy_{.thread = std::move(thread)},
      first_seen_(monotonic_now()) {}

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

// None if the thread fell asleep first.
Result<std::optional<StackCopy>> ThreadSampler::copy_running(Instant deadline) {
  const auto timer = TimerSample::request(copy_.thread.id);
  if (!timer) return stop_running(deadline);
  while (monotonic_now() < deadline) {
    if (auto copy = timer->await(10ms)) return copy;
    const auto look = look_again();
    if (!look || look->state != ThreadState::running) return std::nullopt;
  }
  return failure(starved);
}

// A stop cuts a transfer short only where that would have had to wait. So a thread that keeps falling asleep
// is not stopped, but watched in the hope of finding it asleep. None if it is not stopped.
Result<std::optional<StackCopy>> ThreadSampler::stop_running(Instant deadline) {
  const Instant start = monotonic_now();
  std::optional<std::uint64_t> sleeps;
  CpuUse on_waking;
  for (; monotonic_now() < deadline; std::this_thread::sleep_for(500us)) {
    const CpuUse now = cpu_use(pid_, copy_.thread.id);
    const auto look = look_again();
    if (!look || look->state != ThreadState::running) return std::nullopt;
    if (look->tracer) {
      return failure(fmt::format("traced by pid {}; detach that debugger and try again", *look->tracer));
    }
    if (std::exchange(sleeps, look->sleeps) != look->sleeps) {
      if (monotonic_now() - start > 2 * shortest_watch) return std::nullopt;
      on_waking = cpu_use(pid_, copy_.thread.id);
    } else if (has_had_a_good_run(on_waking, now)) {
      return stop_and_copy(copy_.thread.id, *memory_);
    }
  }
  return failure(starved);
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
  if (!first_.place || copy_.samples.empty()) return;
  // A short sleep is the likeliest to end, and a transfer to begin, between our look and the stop.
  if (copy_.thread.sleep_length.value_or(Duration::max()) < 1s) return;
  std::this_thread::sleep_until(first_seen_ + shortest_watch);
  const auto look = look_again();
  if (!look || !look->place || look->sleeps != first_.sleeps) return;
  if (!may_stop_unnoticed(copy_.thread.id, *look)) return;
  const auto stopped = stop_and_copy(copy_.thread.id, *memory_);
  if (!stopped || !is_at(stopped->registers, *look->place)) return;
  for (StackCopy& copy : copy_.samples) {
    if (is_at(copy.registers, *look->place)) copy.registers = stopped->registers;
  }
}

}  // namespace hangsight
