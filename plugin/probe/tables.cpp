#include "tables.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include <ctime>

namespace hangsight::probe {
namespace {

constinit std::atomic<pthread_t> holder = 0;

// A holder of lower priority gets the processor only if we sleep.
void back_off(unsigned attempts) {
  constexpr timespec nap{.tv_nsec = 1000};
  if (attempts < 100) {
    __builtin_ia32_pause();
  } else if (attempts < 200) {
    sched_yield();
  } else {
    nanosleep(&nap, nullptr);
  }
}

}  // namespace

bool TableLock::acquire() {
  const pthread_t me = pthread_self();
  for (unsigned attempts = 0;; ++attempts) {
    pthread_t current = holder.load(std::memory_order_relaxed);
    if (current == me) return false;
    if (current == 0 && holder.compare_exchange_weak(current, me, std::memory_order_acquire)) return true;
    back_off(attempts);
  }
}

void TableLock::release() { holder.store(0, std::memory_order_release); }

void* reserve_memory(std::size_t bytes) {
  void* memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  madvise(memory, bytes, MADV_DONTDUMP);
  return memory;
}

}  // namespace hangsight::probe
