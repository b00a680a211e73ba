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
  [[gnu::cold, gnu::noinline]] void* grow(std::size_t bytes);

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
inline bool is_for_good(const abi::FailureMark& mark) { return mark.thread >= page->threads.rows.size(); }

// Where a call is described before enter().
inline abi::Record& current_call() { return self.shown->current(); }

// The newest in the history.
inline const abi::Record& last_call() {
  return self.shown->history[(self.shown->head.returned - 1) % self.shown->history.size()];
}

// The common paths pass `thread`, which saves looking it up again after the real call.
[[gnu::always_inline]] inline void enter(abi::CallId call, abi::Thread& thread = *self.shown) {
  asm volatile("mov %%rsp, %0" : "=m"(self.frame));
  keep_order();
  thread.head.inside = call + 1U;
}

inline void leave(abi::Thread& thread = *self.shown) {
  self.frame = ThisThread::idle;
  thread.head.inside = 0;
}

// The current call joins the history.
inline void note_return() {
  keep_order();
  ++self.shown->head.returned;
}

inline void add_to_history(const abi::Record& record) {
  current_call() = record;
  note_return();
}

inline void note_progress() {
  ++*self.progress;
  self.shown->head.polls = 0;
}

// The current call has completed an operation.
inline void note_completion() {
  note_return();
  note_progress();
}

// The same, for a thread that has a row of the page.
inline void note_completion(abi::Thread& thread) {
  thread.head.polls = 0;
  keep_order();
  ++thread.head.returned;
  ++thread.head.progress;
}

}  // namespace hangsight::probe
