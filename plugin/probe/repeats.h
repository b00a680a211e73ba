// Programs make the same few calls over and over. What the probe looked up for one is kept, so that the next
// with the same communicator, peer, tag and datatype needs no table.
#pragma once

#include "completions.h"

namespace hangsight::probe {

struct alignas(64) Repeat {
  abi::Record record;
  std::uint64_t era;  // it holds while this is `repeat_era`
  Word communicator;  // these two as they were passed
  Word type;
  std::uint64_t* sent;         // its channel's count
  std::uint64_t* received;     // the same
  std::uint64_t* collectives;  // its communicator's count
  RequestNotes notes;
};

inline constexpr std::uint32_t repeats_per_call = 64;

template <abi::CallId>
inline constinit std::array<Repeat, repeats_per_call> repeats{};

// Where a repeat of this call is, if it is anywhere.
template <abi::CallId Id>
Repeat& place_of(const Call& call) {
  const auto part = [&](Role role) {
    return call.has(role) ? static_cast<std::uint32_t>(call.word(role)) : 0;
  };
  const std::uint32_t peers = part(Role::to) + part(Role::from) + part(Role::root);
  const std::uint32_t kind =
      call.spec.numbered() ? part(Role::type) : part(Role::to_tag) + part(Role::from_tag);
  const std::uint32_t key = part(Role::communicator) + peers + 8 * kind;
  return repeats<Id>[spread<repeats_per_call>(key)];
}

inline bool is_repeat(const Call& call, const Repeat& repeat) {
  const auto agrees = [&](Role role, std::int32_t kept) {
    return !call.has(role) || call.integer(role) == kept;
  };
  const abi::Record& kept = repeat.record;
  return repeat.era == repeat_era.load(std::memory_order_relaxed) &&
         repeat.communicator == call.word(Role::communicator) &&
         (!call.has(Role::type) || repeat.type == call.word(Role::type)) && agrees(Role::to, kept.to) &&
         agrees(Role::root, kept.to) && agrees(Role::to_tag, kept.to_tag) && agrees(Role::from, kept.from) &&
         agrees(Role::from_tag, kept.from_tag);
}

// For a call that has just succeeded. Threads that share the tables keep nothing, since a repeat takes no
// lock.
inline void keep_repeat(const Call& call, Repeat& repeat) {
  const std::uint64_t era = repeat_era;
  if (tables_shared) return;
  const abi::Record& record = last_call();
  const Slot slot = tables->objects.find(call.object_handle());
  abi::Object& object = page->objects.rows[slot];
  if (slot == 0 || object.id != record.on || object.remote_size != 0) return;
  if ((call.spec.receives() && is_wildcard(record)) || (call.has(Role::type) && record.type_size == 0))
    return;
  repeat = {.record = record,
            .era = era,
            .communicator = call.word(Role::communicator),
            .type = call.has(Role::type) ? call.word(Role::type) : 0,
            .collectives = &object.collectives,
            .notes = {.object = slot, .sends = call.spec.sends(), .receives = call.spec.receives()}};
  if (call.spec.sends()) repeat.sent = &channel(slot, record.to, record.to_tag).sent;
  if (call.spec.receives()) {
    repeat.notes.inbound = channel_slot(slot, record.from, record.from_tag);
    repeat.received = &page->channels.rows[repeat.notes.inbound].received;
  }
}

// For a request whose home is taken. Returns 0.
[[gnu::noinline]] int file_away_from_home(Word request, const Repeat& repeat);

// Returns 0, so that a call can end in it.
inline int file_at_home(const Call& call, const Repeat& repeat, abi::Thread& thread) {
  const Word handle = handle_at(call.word(Role::request));
  const std::size_t home = home_of(handle);
  abi::Request& request = page->requests.rows[home];
  if (request.state != abi::RequestState::vacant) [[unlikely]] {
    note_return();
    if (!call.spec.sends() || request.handle != handle)
      return file_away_from_home(call.word(Role::request), repeat);
    ++request.sharers;
    return 0;
  }
  request.record = thread.current();
  ++thread.head.returned;
  request.handle = handle;
  request.serial = ++tables->request_serial;
  tables->requests[home] = repeat.notes;
  keep_order();
  request.state = abi::RequestState::active;
  return 0;
}

// Does what blocking_call() or starting_call() would.
inline int repeated_call(const Call& call, const Repeat& repeat) {
  abi::Thread& thread = *self.shown;
  abi::Record& record = thread.current();
  record = repeat.record;
  if (call.spec.numbered()) record.number = ++*repeat.collectives;
  if (call.has(Role::count)) record.count = call.count(Role::count);
  if (call.spec.sends()) ++*repeat.sent;
  enter(call.id, thread);
  if (const int code = call.forward()) return fail_operation(code, repeat.notes.object);
  leave(thread);
  if (call.spec.shape == abi::Shape::starting) return file_at_home(call, repeat, thread);
  if (call.spec.receives()) ++*repeat.received;
  note_completion(thread);
  return 0;
}

// The row of a request that is at home and needs no status, or 0.
inline std::size_t plain_request(const Call& call) {
  if (tables_shared.load(std::memory_order_relaxed) || call.word(Role::request) == 0) return 0;
  const Word handle = handle_at(call.word(Role::request));
  const std::size_t home = home_of(handle);
  const abi::Request& request = page->requests.rows[home];
  const bool here = request.handle == handle && request.state == abi::RequestState::active;
  return here && !tables->requests[home].needs_status ? home : 0;
}

// Does what complete_one() would, for MPI_Wait.
inline int wait_at_home(const Call& call, std::size_t home) {
  abi::Thread& thread = *self.shown;
  abi::Request& request = page->requests.rows[home];
  thread.current() = {.call = call.id, .number = request.handle};
  enter(call.id, thread);
  if (const int code = call.forward())
    return fail_completion(code, call.word(Role::request), &request.handle, 1, request.serial);
  leave(thread);
  note_completion(thread);
  if (tables->requests[home].receives) count_by_record(home);
  drop_at_home(request);
  return 0;
}

}  // namespace hangsight::probe
