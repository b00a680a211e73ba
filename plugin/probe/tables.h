// What the probe keeps for itself: the indexes into the page's tables, and what no reader needs.
#pragma once

#include <atomic>

#include "hangsight/abi/page.h"
#include "loaded_object.h"
#include "slot_index.h"

namespace hangsight::probe {

struct ObjectNotes {
  std::uint64_t creations;  // constructors called on it, whatever they returned
  Slot parent;              // held for lineage
  std::uint32_t holders;    // its handle, its children, and the list of the lately freed
  std::uint32_t depth;
  Slot site;
  Slot first_channel;
  std::uint32_t access_group;
  std::uint32_t exposure_group;
};

struct alignas(16) RequestNotes {
  Slot object;
  Slot inbound;  // its channel, if that was at hand
  bool persistent;
  bool sends;  // these two: a message that the channels count
  bool receives;
  bool needs_status;  // only its status can tell what became of it
  bool cancelled;
};

struct GroupNotes {
  std::uint32_t handles;  // MPI may return one handle many times, each to be freed
  std::uint32_t serial;
};

struct Tables {
  std::uint64_t request_serial;
  std::uint64_t statuses_needed;
  std::uint32_t group_serial;
  std::uint32_t frees;
  std::array<Slot, 64> lately_freed;
  SlotMap<std::int64_t, 16384, 2048> type_sizes;
  SlotMap<GroupNotes, 16384, 1024> groups;
  SlotMap<std::uint64_t, 65536, 4096> occurrences;  // how often a set of ranks has made a communicator
  SlotIndex<decltype(abi::Page::sites)::capacity, 256> sites;
  SlotMap<Slot, decltype(abi::Page::channels)::capacity, 8192> channels;  // gives the object's next channel
  SlotMap<RequestNotes, decltype(abi::Page::requests)::capacity, 8192> requests;
  SlotMap<ObjectNotes, decltype(abi::Page::objects)::capacity, 8192> objects;
};

// Both are null until MPI_Init is entered.
inline constinit abi::Page* page = nullptr;
inline constinit Tables* tables = nullptr;

// Set once threads may call MPI at the same time.
inline constinit std::atomic<bool> tables_shared = false;

// Rises when what repeats.h has kept may no longer hold.
inline constinit std::atomic<std::uint64_t> repeat_era = 1;

inline void share_tables() {
  tables_shared = true;
  ++repeat_era;
}

// Guards `tables` and the page's shared tables. It is never held across a call that can block.
class TableLock {
 public:
  TableLock() {
    if (tables_shared.load(std::memory_order_relaxed)) [[unlikely]]
      held_ = acquire();
  }
  TableLock(const TableLock&) = delete;
  TableLock& operator=(const TableLock&) = delete;
  ~TableLock() {
    if (held_) [[unlikely]]
      release();
  }

  // Also for a forked child, in which the holder no longer exists.
  [[gnu::noinline]] static void release();

 private:
  // False if this thread has it already, as when a signal handler calls MPI_Abort.
  [[gnu::noinline]] static bool acquire();

  bool held_ = false;
};

// Zeroed memory that costs nothing until it is touched, or null. The probe stays off the program's heap.
void* reserve_memory(std::size_t bytes);

// Keeps the compiler from moving writes to the page across it. x86-64 keeps their order by itself.
inline void keep_order() { std::atomic_signal_fence(std::memory_order_seq_cst); }

}  // namespace hangsight::probe
