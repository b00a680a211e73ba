// Requests, from the call that makes one to the call that completes or frees it.
#pragma once

#include "operations.h"

namespace hangsight::probe {

// The first rows are not in the index. Each is the home of some handles, for the requests of repeats.h.
inline constexpr Slot homes = 256;

inline Slot home_of(Word handle) { return 1 + spread<homes>(static_cast<std::uint32_t>(handle)); }

inline void prepare_requests() {
  tables->requests.set_aside(homes);
  page->requests.used = tables->requests.used();
}

// The functions that take or give a Slot need the TableLock.

inline void require_status(Slot request) {
  RequestNotes& notes = tables->requests[request];
  if (!notes.needs_status) ++tables->statuses_needed;
  notes.needs_status = true;
}

// A receive at home that has this handle too has ended unseen, or inside a wait that has yet to return. It
// will be taken for the new request, and a message counted on the wrong channel.
inline void doubt_if_shadowed(Word handle, Slot object) {
  const abi::Request& at_home = page->requests.rows[home_of(handle)];
  const RequestNotes& notes = tables->requests[home_of(handle)];
  if (at_home.handle != handle || at_home.state != abi::RequestState::active || notes.inbound == 0) return;
  note_miscount(notes.object);
  note_miscount(object);
}

// Files the last call under the request that it returned. 0 if there is no room.
inline Slot add_request(const Call& call, Slot object, abi::RequestState state) {
  const Word handle = handle_at(call.word(Role::request));
  const Slot slot = tables->requests.insert(handle);
  if (slot == 0) {
    page->header.unseen_requests = 1;
    return 0;
  }
  doubt_if_shadowed(handle, object);
  // Partitioned messages match only one another.
  const bool counted = call.spec.shape != abi::Shape::partitioned;
  tables->requests[slot] = {.object = object,
                            .persistent = state == abi::RequestState::inactive,
                            .sends = counted && call.spec.sends(),
                            .receives = counted && call.spec.receives()};
  abi::Request& request = page->requests.rows[slot];
  request.record = last_call();
  request.handle = handle;
  request.serial = ++tables->request_serial;
  keep_order();
  request.state = state;
  page->requests.used = tables->requests.used();
  return slot;
}

// The request that had this handle when `serial` was the latest. By now MPI may have given the handle to
// another thread. Sends that complete at once all share one handle, and any of them will do.
inline Slot find_request(Word handle, std::uint64_t serial) {
  const abi::Request& at_home = page->requests.rows[home_of(handle)];
  if (at_home.handle == handle && at_home.state == abi::RequestState::active) [[likely]]
    return home_of(handle);
  return tables->requests.find(handle, [&](Slot slot) { return page->requests.rows[slot].serial <= serial; });
}

// The row of a request's object, or 0 if that has since been freed and replaced.
inline Slot object_of(Slot request) {
  const Slot object = tables->requests[request].object;
  return page->objects.rows[object].id == page->requests.rows[request].record.on ? object : 0;
}

inline void drop_at_home(abi::Request& request) {
  if (request.sharers != 0) {
    --request.sharers;
  } else {
    request.state = abi::RequestState::vacant;
  }
}

inline void drop_request(Slot slot) {
  if (slot <= homes) return drop_at_home(page->requests.rows[slot]);
  page->requests.rows[slot].state = abi::RequestState::vacant;
  tables->requests.erase(slot);
}

// Counts a wildcard or a cancelled request. `status` is 0 if there is none to be had.
[[gnu::noinline]] void count_by_status(Slot request, Word status);

[[gnu::noinline]] void count_by_channel(Slot request);

inline void count_by_record(std::size_t request) {
  const abi::Record& record = page->requests.rows[request].record;
  abi::Channel& kept = page->channels.rows[tables->requests[request].inbound];
  // Its communicator may have been freed since, and its channel given to another.
  if (kept.on == record.on) [[likely]] {
    ++kept.received;
  } else {
    count_by_channel(request);
  }
}

// For an active request that has completed.
inline void complete_request(Slot slot, Word status) {
  const RequestNotes& notes = tables->requests[slot];
  abi::Request& request = page->requests.rows[slot];
  if (notes.needs_status) {
    count_by_status(slot, status);
  } else if (notes.receives) {
    count_by_record(slot);
  }
  if (notes.persistent) {
    request.state = abi::RequestState::inactive;
  } else {
    drop_request(slot);
  }
}

// Some programs never wait for their small sends. Those share a handle, and must not fill the table.
inline bool is_surplus_send(const Call& call) {
  constexpr std::uint64_t crowded = 2048;
  return call.spec.sends() && !call.spec.receives() && tables->requests.used() > crowded &&
         tables->requests.find(handle_at(call.word(Role::request))) != 0;
}

// Gives the last call's request a row in the index.
inline void file_started(const Call& call, Slot object) {
  const TableLock lock;
  if (is_surplus_send(call)) return;
  const Slot slot = add_request(call, object, abi::RequestState::active);
  if (call.spec.receives() && slot == 0) note_miscount(object);
  if (call.spec.receives() && slot != 0 && is_wildcard(last_call())) require_status(slot);
}

inline int starting_call(const Call& call) {
  const Subject subject = begin_operation(call);
  if (const int code = run(call, subject)) return code;
  note_return();
  file_started(call, subject.object);
  return 0;
}

int persistent_call(const Call& call);
int start_call(const Call& call);
int cancel_call(const Call& call);
int free_request_call(const Call& call);

}  // namespace hangsight::probe
