// The calling thread's part of the page: its current call, its history and its progress.
#pragma once

#include "tables.h"

namespace hangsight::probe {

// Memory for a call that is given many requests. It only grows.
class Scratch {
 public:
  // Null if there is no memory.
  void* at_least(std::size_t bytes) { return bytes <= size_ ? memory_ : grow(bytes); }
  void release();

 private:
  void* grow(std::size_t bytes);

  void* memory_ = nullptr;
  std::size_t size_ = 0;
};

struct ThisThread {
  static constexpr Word unknown = 0;
  static constexpr Word idle = 1;
  static constexpr std::size_t deepest = 4;

  Word frame = unknown;  // or idle, or where on the stack the current call began
  abi::Thread* shown = nullptr;
  std::uint64_t* progress = nullptr;
  std::size_t depth = 0;  // of calls made from callbacks
  std::array<Scratch, deepest> scratch{};
};

inline constinit thread_local ThisThread self;

bool prepare_threads();

// Gives this thread its row of the page. False if its calls cannot be followed.
bool register_thread();

// Stands until this thread completes another operation, or for good if it is `fatal`.
abi::FailureMark mark_failure(bool fatal);
bool stands(const abi::FailureMark& mark);

// Where a call is described before enter().
inline abi::Record& current_call() { return self.shown->head.current; }

[[gnu::always_inline]] inline void enter(abi::CallId call) {
  const char here = 0;
  self.frame = reinterpret_cast<Word>(&here);
  keep_order();
  self.shown->head.inside = call + 1U;
}

inline void leave() {
  self.shown->head.inside = 0;
  keep_order();
  self.frame = ThisThread::idle;
}

inline void add_to_history(const abi::Record& record) {
  abi::Thread& thread = *self.shown;
  const std::uint64_t position = thread.head.returned;
  thread.history[position % thread.history.size()] = record;
  keep_order();
  thread.head.returned = position + 1;
}

inline void note_progress() {
  ++*self.progress;
  self.shown->head.polls = 0;
}

// The current call has completed an operation.
inline void note_completion() {
  add_to_history(current_call());
  note_progress();
}

}  // namespace hangsight::probe
