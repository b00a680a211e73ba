// What /proc shows of a thread without touching it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "core/process.h"

namespace hangsight {

struct SystemCall {
  std::int64_t number = 0;
  std::array<std::uint64_t, 6> arguments{};
};

// Where a thread that is off the CPU will go on.
struct RestingPlace {
  std::uint64_t stack_pointer = 0;
  std::uint64_t instruction = 0;
  bool operator==(const RestingPlace&) const = default;
};

enum class ThreadState : char {
  running = 'R',
  sleeping = 'S',
  uninterruptible = 'D',
  stopped = 'T',
  held_by_tracer = 't',
};

struct ThreadLook {
  std::string name;
  ThreadState state = ThreadState::running;
  Tid inner_id = 0;  // its id in its own pid namespace
  std::optional<Pid> tracer;
  std::uint64_t sleeps = 0;  // how often it has left the CPU of its own accord
  std::string wait_channel;
  std::optional<SystemCall> call;
  std::optional<RestingPlace> place;
};

// None once the thread has ended.
std::optional<ThreadLook> look_at_thread(Pid pid, Tid id);

struct CpuUse {
  std::chrono::nanoseconds time{};
  std::uint64_t turns = 0;  // how often it was put off a CPU, or yielded it, while it could have gone on
};

CpuUse cpu_use(Pid pid, Tid id);

}  // namespace hangsight
