#include "polls.h"

#include <algorithm>

#include "operations.h"

namespace hangsight::probe {
namespace {

// More requests than this are shown as the array that they were given in.
constexpr std::size_t most_listed_requests = 8;

bool same_poll(const abi::Record& a, const abi::Record& b) {
  return a.number == b.number && a.from == b.from && a.from_tag == b.from_tag && a.on == b.on &&
         a.call == b.call && a.count == b.count;
}

// Null if there is no room.
abi::Poll* note_poll(const abi::Record& record) {
  abi::Thread& thread = *self.shown;
  const std::size_t known = std::min<std::size_t>(thread.head.polls, thread.polls.size());
  for (abi::Poll& poll : std::span(thread.polls.data(), known)) {
    if (!same_poll(poll.record, record)) continue;
    ++poll.record.repeats;
    if (thread.head.returned - poll.position < thread.history.size()) {
      ++thread.history[poll.position % thread.history.size()].repeats;
    }
    return &poll;
  }
  abi::Poll* added = nullptr;
  if (known < thread.polls.size()) {
    added = &thread.polls[known];
    *added = {.record = record, .position = thread.head.returned};
    add_to_history(record);
  }
  keep_order();
  thread.head.polls = known + 1;
  return added;
}

// To find a message is progress once. To find it again, unreceived, is not.
void note_found(bool is_progress) {
  abi::Poll* poll = note_poll(current_call());
  if (poll == nullptr || poll->found != 0) return;
  poll->found = 1;
  if (is_progress) ++*self.progress;
}

}  // namespace

void note_failed_poll() {
  ++self.shown->head.failed_polls;
  note_poll(current_call());
}

void note_failed_poll(const Word* handles, std::size_t count) {
  if (count > most_listed_requests) {
    // The first handle tells one array from another.
    current_call().number = handles[0];
    return note_failed_poll();
  }
  ++self.shown->head.failed_polls;
  const abi::CallId call = current_call().call;
  for (const Word handle : std::span(handles, count)) {
    if (handle != mpi.constants.request_null) note_poll({.call = call, .number = handle});
  }
}

int probe_call(const Call& call) {
  const Subject subject = begin_operation(call);
  const bool consumes = call.has(Role::message);
  StatusSpace status;
  if (consumes) require_status(call, status);
  if (const int code = run(call, subject)) return code;
  if (call.has(Role::flag) && call.result(Role::flag) == 0) {
    note_failed_poll();
  } else if (consumes) {
    const TableLock lock;
    count_received(subject.object, current_call(), call.word(Role::status));
    note_completion();
  } else {
    note_found(current_call().from != mpi.constants.proc_null);
  }
  return 0;
}

int peek_call(const Call& call) {
  const Word request = call.handle(Role::request_value);
  current_call() = {.call = call.id, .number = request};
  if (const int code = run(call, {})) return code;
  if (call.result(Role::flag) == 0) {
    note_failed_poll();
  } else {
    note_found(request != mpi.constants.request_null);
  }
  return 0;
}

}  // namespace hangsight::probe
