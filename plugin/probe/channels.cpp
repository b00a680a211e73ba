#include "channels.h"

#include <utility>

namespace hangsight::probe {

Slot open_channel(Slot object, std::uint64_t key, std::int32_t peer, std::int32_t tag) {
  const abi::Object& on = page->objects.rows[object];
  if (on.state != abi::ObjectState::live || peer < 0 || tag < 0) return 0;
  const Slot slot = tables->channels.insert(key);
  if (slot == 0) {
    note_miscount(object);
    return 0;
  }
  tables->channels[slot] = std::exchange(tables->objects[object].first_channel, slot);
  page->channels.rows[slot] = {.on = on.id, .peer = peer, .tag = tag};
  page->channels.used = tables->channels.used();
  return slot;
}

void close_channels(Slot object) {
  Slot slot = std::exchange(tables->objects[object].first_channel, 0);
  for (; slot != 0; slot = tables->channels[slot]) {
    page->channels.rows[slot].on = 0;
    tables->channels.erase(slot);
  }
}

}  // namespace hangsight::probe
