#include "thread.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>

#include "page_file.h"

namespace hangsight::probe {
namespace {

constinit pthread_key_t thread_end = 0;

constexpr std::uint32_t no_thread = ~0U;

bool in_page(const abi::Thread* thread) {
  const auto start = reinterpret_cast<Word>(page);
  return AddressRange{start, start + sizeof *page}.contains(reinterpret_cast<Word>(thread));
}

// The row keeps its progress and history, and the next thread adds to them.
void retire_thread(void*) {
  const TableLock lock;
  for (Scratch& scratch : self.scratch) scratch.release();
  if (in_page(self.shown)) {
    abi::ThreadHead& head = self.shown->head;
    head.inside = head.polls = head.first_awaited = 0;
    head.tid = 0;
  } else {
    munmap(self.shown, sizeof(abi::Thread));
    --page->header.unseen_threads;
  }
  self = {};
}

abi::Thread* vacant_row() {
  auto& threads = page->threads;
  for (std::size_t row = 0; row < threads.rows.size(); ++row) {
    if (threads.rows[row].head.tid != 0) continue;
    threads.used = std::max<std::uint64_t>(threads.used, row + 1);
    return &threads.rows[row];
  }
  return nullptr;
}

}  // namespace

void* Scratch::grow(std::size_t bytes) {
  release();
  const std::size_t size = std::bit_ceil(std::max<std::size_t>(bytes, memory_page_size));
  memory_ = reserve_memory(size);
  size_ = memory_ != nullptr ? size : 0;
  return memory_;
}

void Scratch::release() {
  if (memory_ != nullptr) munmap(memory_, size_);
  *this = {};
}

bool prepare_threads() { return pthread_key_create(&thread_end, retire_thread) == 0; }

bool register_thread() {
  if (!watching()) return false;
  // Some programs call MPI from several threads without having asked for it.
  if (page->threads.used != 0) share_tables();
  const TableLock lock;
  self.shown = vacant_row();
  if (self.shown != nullptr) {
    self.progress = &self.shown->head.progress;
  } else {
    ++page->header.unseen_threads;
    self.shown = static_cast<abi::Thread*>(reserve_memory(sizeof(abi::Thread)));
    if (self.shown == nullptr) return false;
    self.progress = &page->header.unseen_progress;
  }
  self.shown->head.tid = gettid();
  self.frame = ThisThread::idle;
  pthread_setspecific(thread_end, self.shown);
  return true;
}

abi::FailureMark mark_failure(bool fatal) {
  if (fatal) return {.set = 1, .thread = no_thread};
  // A thread that has no row is as good as alive while the first one goes on.
  const abi::Thread* thread = in_page(self.shown) ? self.shown : page->threads.rows.data();
  return {.set = 1,
          .thread = static_cast<std::uint32_t>(thread - page->threads.rows.data()),
          .progress = thread->head.progress};
}

bool stands(const abi::FailureMark& mark) {
  const auto& threads = page->threads.rows;
  return mark.set != 0 &&
         (mark.thread >= threads.size() || threads[mark.thread].head.progress == mark.progress);
}

}  // namespace hangsight::probe
