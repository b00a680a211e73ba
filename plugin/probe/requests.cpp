#include "requests.h"

#include "objects.h"

namespace hangsight::probe {
namespace {

bool is_persistent_collective(Slot request) {
  return tables->requests[request].persistent &&
         abi::calls[page->requests.rows[request].record.call].numbered();
}

// Persistent collectives may be started in any order, so each is an object with numbers of its own.
void give_own_object(const Call& call, Slot parent, Slot request) {
  const abi::Object copy = copy_of(parent, call.id);
  if (request == 0) return;
  const Slot object = add_object(0, copy, parent);
  tables->requests[request].object = object;
  page->requests.rows[request].record.on = page->objects.rows[object].id;
}

void start_request(Word handle) {
  const Slot slot = tables->requests.find(handle);
  const RequestNotes& notes = tables->requests[slot];
  if (!notes.persistent) return;
  abi::Request& request = page->requests.rows[slot];
  const Slot object = object_of(slot);
  if (object != 0 && is_persistent_collective(slot)) {
    request.record.number = ++page->objects.rows[object].collectives;
  }
  if (notes.sends) ++channel(object, request.record.to, request.record.to_tag).sent;
  if (notes.receives && is_wildcard(request.record)) require_status(slot);
  request.serial = ++tables->request_serial;
  request.state = abi::RequestState::active;
  add_to_history(request.record);
}

Slot request_behind(const Call& call) {
  const TableLock lock;
  describe(call);
  return find_request(call.handle_behind(Role::request), tables->request_serial);
}

bool was_cancelled(Word status) {
  int cancelled = 0;
  return ask("PMPI_Test_cancelled", status, &cancelled) && cancelled != 0;
}

}  // namespace

void count_by_channel(Slot request) {
  const TableLock lock;
  const abi::Record& record = page->requests.rows[request].record;
  ++channel(object_of(request), record.from, record.from_tag).received;
}

void count_by_status(Slot request, Word status) {
  RequestNotes& notes = tables->requests[request];
  const abi::Record& record = page->requests.rows[request].record;
  const Slot object = object_of(request);
  // MPICH leaves the status of MPI_Isendrecv empty.
  if (status == 0 || (notes.sends && notes.receives)) {
    if (notes.sends || notes.receives) note_miscount(object);
  } else if (notes.cancelled && was_cancelled(status)) {
    if (notes.sends) --channel(object, record.to, record.to_tag).sent;
  } else if (notes.receives) {
    count_received(object, record, status);
  }
  notes.needs_status = notes.cancelled = false;
  --tables->statuses_needed;
}

int persistent_call(const Call& call) {
  Subject subject;
  {
    const TableLock lock;
    subject = describe(call);
  }
  if (const int code = run(call, subject)) return code;
  note_return();
  if (call.spec.numbered()) note_progress();
  const TableLock lock;
  const Slot slot = add_request(call, subject.object, abi::RequestState::inactive);
  if (call.spec.numbered() && subject.object != 0) give_own_object(call, subject.object, slot);
  if (slot == 0) note_miscount(subject.object);
  return 0;
}

int start_call(const Call& call) {
  const std::int32_t count = call.has(Role::requests) ? call.integer(Role::requests) : 1;
  const Word array = call.word(Role::request);
  // Open MPI may replace a request that is still in use inside it, so the handles are noted first.
  auto* before = static_cast<Word*>(self.scratch[self.depth].at_least(std::max(count, 1) * sizeof(Word)));
  const bool noted = before != nullptr && array != 0;
  for (std::int32_t i = 0; noted && i < count; ++i) before[i] = handle_at(array, i);
  current_call() = {.call = call.id};
  if (const int code = run(call, {})) return code;

  const TableLock lock;
  for (std::int32_t i = 0; i < count; ++i) {
    const Word handle = handle_at(array, i);
    const Slot replaced = noted && before[i] != handle ? tables->requests.find(before[i]) : 0;
    if (replaced != 0) {
      tables->requests.rekey(replaced, handle);
      page->requests.rows[replaced].handle = handle;
    }
    start_request(handle);
  }
  return 0;
}

int cancel_call(const Call& call) {
  const Slot slot = request_behind(call);
  if (const int code = run(call, {})) return code;
  note_return();
  const TableLock lock;
  if (page->requests.rows[slot].state == abi::RequestState::active) {
    tables->requests[slot].cancelled = true;
    require_status(slot);
  }
  return 0;
}

int free_request_call(const Call& call) {
  const Slot slot = request_behind(call);
  const abi::Request& request = page->requests.rows[slot];
  const RequestNotes notes = tables->requests[slot];
  const bool outcome_matters =
      request.state == abi::RequestState::active && (notes.receives || notes.cancelled);
  // This is the last chance to learn what became of it.
  StatusSpace status{};
  int complete = 0;
  if (outcome_matters) ask<abi::calls.find("Request_get_status")>(request.handle, &complete, &status);
  if (const int code = run(call, {})) return code;
  if (slot == 0) return 0;

  const TableLock lock;
  if (outcome_matters) {
    require_status(slot);
    count_by_status(slot, complete != 0 ? reinterpret_cast<Word>(&status) : 0);
  }
  if (is_persistent_collective(slot)) free_object(object_of(slot));
  drop_request(slot);
  return 0;
}

}  // namespace hangsight::probe
