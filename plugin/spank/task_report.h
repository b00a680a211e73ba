// Slurm gives two numbers only to the tasks, after the last callback in slurmstepd and before exec: a job's
// restart count, and where one part of a heterogeneous step begins. This carries such a number back. A task
// has no right to write the step file, so a thread of slurmstepd waits for the number, which takes about a
// millisecond.
#pragma once

#include <pthread.h>

#include <array>
#include <cstdint>
#include <optional>

namespace hangsight::spank {

class TaskReport {
 public:
  // Before the tasks are forked.
  bool open();
  bool is_open() const { return ends_[0] >= 0; }

  // In a task. It never waits.
  void send(std::uint32_t number) const;

  // After the last fork: calls `on_number` from a thread, with the first number that a task sends.
  using Receiver = void (*)(void* context, std::uint32_t number);
  void listen(Receiver on_number, void* context);

  // Once this returns, the receiver has been called or never will be. It does not wait for a task.
  void close();

 private:
  static void* receive(void* self);

  std::array<int, 2> ends_{-1, -1};
  Receiver on_number_ = nullptr;
  void* context_ = nullptr;
  std::optional<pthread_t> listener_;
};

}  // namespace hangsight::spank
