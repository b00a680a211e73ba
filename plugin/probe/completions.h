// The wait and test families.
#pragma once

#include "polls.h"
#include "requests.h"

namespace hangsight::probe {

// What a wait or test was given. MPI overwrites the handles of the requests that it completes.
struct Awaited {
  const Word* handles = nullptr;
  std::size_t count = 0;
  std::uint64_t serial = 0;  // the latest request's, on entry
  Word statuses = 0;         // 0 if there are none
};

// Records the error, and gives up the requests that MPI has freed. Returns `code`.
[[gnu::cold, gnu::noinline]] int fail_completion(int code, Word array, const Word* handles, std::size_t count,
                                                 std::uint64_t serial);

// Whether anything was completed: a null or inactive request is passed at once. Needs the TableLock.
inline bool settle(Word handle, std::uint64_t serial, Word status) {
  if (handle == mpi.constants.request_null) return false;
  const Slot slot = find_request(handle, serial);
  if (slot == 0) return true;
  if (page->requests.rows[slot].state != abi::RequestState::active) return false;
  complete_request(slot, status);
  return true;
}

inline bool found_nothing(const Call& call) {
  if (call.has(Role::flag)) return call.result(Role::flag) == 0;
  return call.has(Role::completed) && call.result(Role::completed) == 0;
}

// MPI_Wait and MPI_Test.
inline int complete_one(const Call& call) {
  const Word handle = call.handle_behind(Role::request);
  StatusSpace status;
  std::uint64_t serial = 0;
  {
    const TableLock lock;
    serial = tables->request_serial;
  }
  // Another thread may cancel the request while this one waits, so a status is always asked for.
  if (call.word(Role::status) == mpi.status_ignore && (tables->statuses_needed != 0 || tables_shared)) {
    call.word(Role::status) = reinterpret_cast<Word>(&status);
  }
  current_call() = {.call = call.id, .number = handle};
  enter(call.id);
  if (const int code = call.forward()) {
    const Word given = handle;
    return fail_completion(code, call.word(Role::request), &given, 1, serial);
  }
  leave();
  if (found_nothing(call)) {
    note_failed_poll();
    return 0;
  }
  const Word filled = call.word(Role::status) == mpi.status_ignore ? 0 : call.word(Role::status);
  const TableLock lock;
  if (settle(handle, serial, filled)) note_completion();
  return 0;
}

// Copies the handles, to the page if they fit, and asks for statuses if any request needs one.
inline Awaited note_awaited(const Call& call) {
  const Word array = call.word(Role::request);
  const std::size_t count = array != 0 ? std::max(call.integer(Role::requests), 0) : 0;
  abi::Thread& thread = *self.shown;
  const bool fits = thread.head.first_awaited + count <= thread.awaited.size();
  const TableLock lock;
  Word& statuses = call.word(Role::status);
  const bool lend_statuses = statuses == mpi.status_ignore && tables->statuses_needed != 0;
  Word* handles = thread.awaited.data() + thread.head.first_awaited;
  if (!fits || lend_statuses) {
    const std::size_t bytes = (count + 1) * (sizeof(Word) + sizeof(StatusSpace));
    auto* scratch = static_cast<Word*>(self.scratch[self.depth].at_least(bytes));
    if (scratch == nullptr) {
      page->header.unseen_requests = 1;
      return {};
    }
    if (!fits) handles = scratch;
    if (lend_statuses) statuses = reinterpret_cast<Word>(scratch + count);
  }
  for (std::size_t i = 0; i < count; ++i) handles[i] = handle_at(array, i);
  return {handles, count, tables->request_serial, statuses == mpi.status_ignore ? 0 : statuses};
}

inline bool settle_completed(const Call& call, const Awaited& awaited) {
  const bool indexed = call.has(Role::index);
  auto completed = static_cast<std::int64_t>(awaited.count);
  if (indexed)
    completed =
        std::min<std::int64_t>(completed, call.has(Role::completed) ? call.result(Role::completed) : 1);
  bool any = false;
  const TableLock lock;
  // From the last, since the newest request of a chain is the quickest to find.
  for (std::int64_t i = completed - 1; i >= 0; --i) {
    const auto index = static_cast<std::size_t>(indexed ? call.result(Role::index, i) : i);
    if (index >= awaited.count) continue;
    const Word status = awaited.statuses != 0 ? awaited.statuses + i * mpi.status_size : 0;
    any = settle(awaited.handles[index], awaited.serial, status) || any;
  }
  return any;
}

// The all, any and some forms.
inline int complete_many(const Call& call) {
  const Awaited awaited = note_awaited(call);
  current_call() = {.call = call.id, .count = call.integer(Role::requests)};
  enter(call.id);
  if (const int code = call.forward()) {
    return fail_completion(code, call.word(Role::request), awaited.handles, awaited.count, awaited.serial);
  }
  leave();
  if (found_nothing(call)) {
    note_failed_poll(awaited.handles, awaited.count);
  } else if (settle_completed(call, awaited) || awaited.handles == nullptr) {
    note_completion();
  }
  return 0;
}

inline int completion_call(const Call& call) {
  return call.has(Role::requests) ? complete_many(call) : complete_one(call);
}

}  // namespace hangsight::probe
