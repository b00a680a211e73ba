// Blocking calls, and the steps that every other kind of call shares with them.
#pragma once

#include "balance.h"
#include "call.h"
#include "channels.h"
#include "datatypes.h"
#include "errors.h"
#include "thread.h"

namespace hangsight::probe {

// What describe() found, for use after the call.
struct Subject {
  Slot object = 0;
  Word unsized_type = 0;  // a datatype to ask about, if the call succeeds
};

inline void describe_size(const Call& call, abi::Record& record, Subject& subject) {
  const abi::Object& object = page->objects.rows[subject.object];
  // Between two groups, counts need not agree, and some members' arguments mean nothing.
  if (call.spec.numbered() && (subject.object == 0 || object.remote_size != 0)) {
    record.count = abi::unknown;
    return;
  }
  const bool at_root = call.has(Role::root_count) && call.integer(Role::root) == object.rank;
  record.count = at_root ? call.count(Role::root_count) : call.count(Role::count);
  if (!call.has(Role::type)) return;
  const Word type = at_root ? call.handle(Role::root_type) : call.handle(Role::type);
  record.type_size = type_size(type);
  // MPI may not look at the type of an empty message.
  if (record.type_size == 0 && record.count > 0) subject.unsized_type = type;
}

// Fills in the thread's current call, and gives a collective its number. Needs the TableLock.
inline Subject describe(const Call& call) {
  const Word handle = call.object_handle();
  Subject subject{.object = tables->objects.find(handle)};
  abi::Object& object = page->objects.rows[subject.object];
  abi::Record& record = current_call();
  record = {.call = call.id, .on = object.id};
  if (subject.object == 0) {
    record.number = handle;
  } else if (call.spec.numbered()) {
    record.number = ++object.collectives;
  }
  if (call.has(Role::root)) record.to = object.remote_size == 0 ? call.integer(Role::root) : abi::unknown;
  if (call.has(Role::to)) record.to = call.integer(Role::to);
  if (call.has(Role::to_tag)) record.to_tag = call.integer(Role::to_tag);
  if (call.has(Role::from)) record.from = call.integer(Role::from);
  if (call.has(Role::from_tag)) record.from_tag = call.integer(Role::from_tag);
  if (call.has(Role::count)) describe_size(call, record, subject);
  if (call.has(Role::counts)) describe_balance(call.id, call.large, call.arguments, object, record);
  return subject;
}

// The same, for a call that starts its operation at once.
inline Subject begin_operation(const Call& call) {
  const TableLock lock;
  const Subject subject = describe(call);
  if (call.spec.sends()) ++channel(subject.object, call.integer(Role::to), call.integer(Role::to_tag)).sent;
  return subject;
}

// Records the current call's error, and takes back what begin_operation() counted. Returns `code`.
[[gnu::cold, gnu::noinline]] int fail_operation(int code, Slot object);

// Makes the real call, with the thread shown as inside it.
inline int run(const Call& call, const Subject& subject) {
  enter(call.id);
  const int code = call.forward();
  if (code != 0) return fail_operation(code, subject.object);
  leave();
  if (call.has(Role::type) && subject.unsized_type != 0) learn_type(subject.unsized_type);
  return 0;
}

// Only the status tells whom a wildcard matched, so the probe asks for one where the program does not.
inline void require_status(const Call& call, StatusSpace& space) {
  if (call.word(Role::status) == mpi.status_ignore && is_wildcard(current_call())) {
    call.word(Role::status) = reinterpret_cast<Word>(&space);
  }
}

inline int blocking_call(const Call& call) {
  const Subject subject = begin_operation(call);
  StatusSpace status;
  if (call.spec.receives()) require_status(call, status);
  if (const int code = run(call, subject)) return code;
  if (call.spec.receives()) {
    const TableLock lock;
    count_received(subject.object, current_call(), call.word(Role::status));
  }
  note_completion();
  return 0;
}

}  // namespace hangsight::probe
