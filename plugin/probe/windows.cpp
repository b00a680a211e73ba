#include "windows.h"

#include <algorithm>

#include "groups.h"
#include "operations.h"
#include "polls.h"

namespace hangsight::probe {
namespace {

std::span<abi::Record> lock_rows() {
  return {page->locks.rows.data(), std::min<std::size_t>(page->locks.used, page->locks.rows.size())};
}

void hold(const abi::Record& lock) {
  const auto rows = lock_rows();
  const auto vacant =
      std::find_if(rows.begin(), rows.end(), [](const abi::Record& row) { return row.on == 0; });
  if (vacant != rows.end()) {
    *vacant = lock;
  } else if (rows.size() < page->locks.rows.size()) {
    page->locks.rows[rows.size()] = lock;
    page->locks.used = rows.size() + 1;
  } else {
    ++page->header.unseen_locks;
  }
}

void let_go(const abi::Record& unlock) {
  for (abi::Record& row : lock_rows()) {
    if (row.on != unlock.on || row.to != unlock.to) continue;
    row.on = 0;
    return;
  }
  if (page->header.unseen_locks != 0) --page->header.unseen_locks;
}

bool concerns_anyone(const Call& call, const Subject& subject) {
  return subject.object != 0 && !(call.has(Role::to) && call.integer(Role::to) == mpi.constants.proc_null);
}

}  // namespace

int lock_call(const Call& call) {
  const Subject subject = begin_operation(call);
  current_call().exclusive = call.has(Role::lock_type) && call.integer(Role::lock_type) == mpi.lock_exclusive;
  if (const int code = run(call, subject)) return code;
  note_completion();
  const TableLock lock;
  if (concerns_anyone(call, subject)) hold(last_call());
  return 0;
}

int unlock_call(const Call& call) {
  const Subject subject = begin_operation(call);
  if (const int code = run(call, subject)) return code;
  note_completion();
  const TableLock lock;
  if (concerns_anyone(call, subject)) let_go(last_call());
  return 0;
}

int epoch_call(const Call& call) {
  const Subject subject = begin_operation(call);
  ObjectNotes& window = tables->objects[subject.object];
  const bool access =
      call.spec.shape == abi::Shape::open_access || call.spec.shape == abi::Shape::close_access;
  std::uint32_t& group = access ? window.access_group : window.exposure_group;
  if (call.has(Role::group)) group = publish_group(call.handle(Role::group));
  current_call().group = group;
  if (const int code = run(call, subject)) return code;
  if (call.has(Role::flag) && call.result(Role::flag) == 0) {
    note_failed_poll();
  } else {
    note_completion();
  }
  return 0;
}

}  // namespace hangsight::probe
