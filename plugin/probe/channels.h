// Counts of messages by communicator, peer and tag. Everything here needs the TableLock.
#pragma once

#include "mpi_library.h"
#include "tables.h"

namespace hangsight::probe {

// Row 0, which nobody reads, if the message is for nobody or there is no room.
[[gnu::cold, gnu::noinline]] Slot open_channel(Slot object, std::uint64_t key, std::int32_t peer,
                                               std::int32_t tag);

inline Slot channel_slot(Slot object, std::int32_t peer, std::int32_t tag) {
  const std::uint64_t id = page->objects.rows[object].id;
  const std::uint64_t key =
      id ^ (Word{static_cast<std::uint32_t>(peer)} << 32 | static_cast<std::uint32_t>(tag));
  auto& rows = page->channels.rows;
  const Slot slot = tables->channels.find(key, [&](Slot found) { return rows[found].on == id; });
  return slot != 0 ? slot : open_channel(object, key, peer, tag);
}

inline abi::Channel& channel(Slot object, std::int32_t peer, std::int32_t tag) {
  return page->channels.rows[channel_slot(object, peer, tag)];
}

inline bool is_wildcard(const abi::Record& receive) {
  return receive.from == mpi.constants.any_source || receive.from_tag == mpi.constants.any_tag;
}

// `status` is read only for a wildcard.
inline void count_received(Slot object, const abi::Record& receive, Word status) {
  std::int32_t peer = receive.from;
  std::int32_t tag = receive.from_tag;
  if (is_wildcard(receive)) {
    const std::int32_t* envelope = reinterpret_cast<const std::int32_t*>(status) + mpi.status_source;
    if (peer == mpi.constants.any_source) peer = envelope[0];
    if (tag == mpi.constants.any_tag) tag = envelope[1];
  }
  ++channel(object, peer, tag).received;
}

// A message may have gone uncounted.
inline void note_miscount(Slot object) { page->objects.rows[object].miscounted = 1; }

void close_channels(Slot object);

}  // namespace hangsight::probe
