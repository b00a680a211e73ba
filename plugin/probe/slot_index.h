#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace hangsight::probe {

// A row of a table. Row 0 is never given out, and stands for "none".
using Slot = std::uint32_t;

// Gives out the rows of a table, lowest first, and finds them by key. Rows may share a key; the newest is
// found first. Zeroed memory is an empty index, so nothing is touched before it is used.
template <std::size_t Capacity, std::size_t Buckets>
class SlotIndex {
 public:
  template <class Accept>
  Slot find(std::uint64_t key, Accept accept) const {
    for (Slot slot = heads_[bucket(key)]; slot != 0; slot = entries_[slot].next) {
      if (entries_[slot].key == key && accept(slot)) [[likely]]
        return slot;
    }
    return 0;
  }
  Slot find(std::uint64_t key) const {
    return find(key, [](Slot) { return true; });
  }

  // Keeps the first rows of an empty table from being given out.
  void set_aside(Slot rows) { highest_ = rows; }

  // 0 when the table is full.
  Slot insert(std::uint64_t key) {
    Slot slot = vacant_;
    if (slot != 0) {
      vacant_ = entries_[slot].next;
    } else {
      if (highest_ + 1 >= Capacity) return 0;
      slot = ++highest_;
    }
    link(slot, key);
    return slot;
  }

  void rekey(Slot slot, std::uint64_t key) {
    unlink(slot);
    link(slot, key);
  }

  // The row can no longer be found, but stays taken.
  void unlink(Slot slot) {
    Slot* next = &heads_[bucket(entries_[slot].key)];
    for (; *next != slot; next = &entries_[*next].next) {
      if (*next == 0) return;
    }
    *next = entries_[slot].next;
  }

  // For a row that has been unlinked.
  void release(Slot slot) {
    entries_[slot].next = vacant_;
    vacant_ = slot;
  }

  void erase(Slot slot) {
    unlink(slot);
    release(slot);
  }

  std::uint64_t used() const { return highest_ + 1; }

 private:
  static_assert(std::has_single_bit(Buckets));

  struct Entry {
    std::uint64_t key;
    Slot next;
  };

  static std::size_t bucket(std::uint64_t key) {
    return key * 0x9e3779b97f4a7c15 >> (64 - std::countr_zero(Buckets));
  }

  void link(Slot slot, std::uint64_t key) {
    Slot& head = heads_[bucket(key)];
    entries_[slot] = {key, head};
    head = slot;
  }

  Slot vacant_;
  Slot highest_;
  std::array<Slot, Buckets> heads_;
  std::array<Entry, Capacity> entries_;
};

// An index with a value for each row.
template <class Value, std::size_t Capacity, std::size_t Buckets>
struct SlotMap : SlotIndex<Capacity, Buckets> {
  Value& operator[](std::size_t slot) { return values[slot]; }
  std::array<Value, Capacity> values;
};

// A number below Places. Keys that are close get different ones.
template <std::uint32_t Places>
constexpr std::uint32_t spread(std::uint32_t key) {
  return key * 0x9e3779b1U >> (32 - std::countr_zero(Places));
}

// Folds a value into a hash.
constexpr std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  hash = (hash * 0x9e3779b97f4a7c15 + value + 1) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ hash >> 29) * 0x94d049bb133111eb;
  return hash ^ hash >> 32;
}

}  // namespace hangsight::probe
