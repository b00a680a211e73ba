#include "page/objects.h"

#include <set>

#include "page/copies.h"

namespace hangsight::page {
namespace {

// A rank that leaks communicators has tens of thousands, all alike. The ledger tells of those.
constexpr std::size_t most_objects = 4096;

bool is_sound(const abi::Object& object) {
  return (object.state == abi::ObjectState::live || object.state == abi::ObjectState::freed) &&
         object.id != unknown_object && object.kind <= abi::ObjectKind::file && object.rank >= 0 &&
         object.rank < object.size && object.remote_size >= 0 && object.side <= 1;
}

Membership membership(const abi::Object& object) {
  return {.id = object.id,
          .kind = static_cast<ObjectKind>(object.kind),
          .parent = object.parent,
          .made_by = object.made_by != 0 ? call_name(object.made_by - 1U) : "",
          .name = copied_text(object.name),
          .size = object.size,
          .rank = object.rank,
          .remote_size = object.remote_size,
          .side = object.side,
          .collectives = object.collectives,
          .freed = object.state == abi::ObjectState::freed};
}

std::set<ObjectId> objects_in_use(const MpiState& state) {
  std::set<ObjectId> used;
  for (const ThreadCall& call : state.calls) used.insert(call.operation.on);
  for (const auto* operations : {&state.pending, &state.recent}) {
    for (const Operation& operation : *operations) used.insert(operation.on);
  }
  return used;
}

}  // namespace

ObjectGaps read_objects(const abi::Page& page, const OperationReader& operations, MpiState& state) {
  ObjectGaps gaps;
  const std::set<ObjectId> used = objects_in_use(state);
  std::set<ObjectId> listed;
  for (std::size_t row = 1, rows = rows_used(page.objects); row < rows; ++row) {
    const abi::Object object = copied(page.objects.rows[row]);
    if (!is_sound(object)) continue;
    const bool live = object.state == abi::ObjectState::live;
    gaps.channels = gaps.channels || (live && object.miscounted != 0);
    if (state.objects.size() >= most_objects && !used.contains(object.id)) {
      gaps.objects = gaps.objects || live;
    } else if (listed.insert(object.id).second) {
      state.objects.push_back(membership(object));
    }
  }
  for (const abi::Channel& channel : copied_rows(page.channels)) {
    if (!listed.contains(channel.on) || channel.peer < 0 || (channel.sent == 0 && channel.received == 0))
      continue;
    state.channels.push_back({channel.on, channel.peer, channel.tag, channel.sent, channel.received});
  }
  for (const abi::Record& lock : copied_rows(page.locks)) {
    auto operation = lock.on != unknown_object ? operations.read_briefly(lock) : std::nullopt;
    if (operation) state.locks.push_back(*std::move(operation));
  }
  return gaps;
}

}  // namespace hangsight::page
