// Decides whether a call is followed, and by which shape.
#include "dispatch.h"

#include "completions.h"
#include "constructors.h"
#include "groups.h"
#include "lifecycle.h"
#include "objects.h"
#include "page_file.h"
#include "windows.h"

namespace hangsight::probe {
namespace {

using abi::Shape;

// These are followed wherever they come from, since a handle that MPI reuses must not keep its old meaning.
int bookkeeping_call(const Call& call) {
  // Before the call: afterwards, another thread may have the handle.
  if (call.spec.shape == Shape::drop_type) forget_type(call.handle_behind(Role::handle));
  if (call.spec.shape == Shape::drop_group) forget_group(call.handle_behind(Role::handle));
  if (const int code = call.forward()) return code;
  if (call.spec.shape == Shape::add_type) learn_type(call.handle_behind(Role::handle));
  if (call.spec.shape == Shape::add_group) remember_group(call.handle_behind(Role::handle));
  if (call.spec.shape == Shape::set_name) {
    const TableLock lock;
    name_object(tables->objects.find(call.object_handle()),
                reinterpret_cast<const char*>(call.word(Role::text)));
  }
  return 0;
}

int follow(const Call& call) {
  switch (call.spec.shape) {
    case Shape::blocking: return blocking_call(call);
    case Shape::starting: return starting_call(call);
    case Shape::persistent:
    case Shape::partitioned: return persistent_call(call);
    case Shape::start: return start_call(call);
    case Shape::wait:
    case Shape::test: return completion_call(call);
    case Shape::peek: return peek_call(call);
    case Shape::probe: return probe_call(call);
    case Shape::cancel: return cancel_call(call);
    case Shape::free_request: return free_request_call(call);
    case Shape::construct: return construct_call(call);
    case Shape::duplicate: return duplicate_call(call);
    case Shape::destroy: return destroy_call(call);
    case Shape::lock: return lock_call(call);
    case Shape::unlock: return unlock_call(call);
    case Shape::open_access:
    case Shape::close_access:
    case Shape::open_exposure:
    case Shape::close_exposure: return epoch_call(call);
    case Shape::init: return init_call(call);
    case Shape::finalize: return finalize_call(call);
    default: return bookkeeping_call(call);
  }
}

// MPI calls its own entry points, above all in MPI-IO, and such calls are part of the outer one. The
// program's callbacks call them too, and those count.
bool comes_from_callback(const Call& call, Word caller) {
  const abi::CallSpec& outer = abi::calls[current_call().call];
  if (call.spec.pattern == abi::Pattern::abort) return true;
  if (outer.on_file() || outer.shape == Shape::init) return false;
  // A callback that ends in `return MPI_Comm_free(...)` seems to be the library.
  const bool cleaning_up = outer.shape == Shape::destroy || outer.shape == Shape::finalize;
  if (mpi.code.contains(caller) && !cleaning_up) return false;
  const Word handle = call.object_handle();
  const TableLock lock;
  return handle == 0 || tables->objects.find(handle) != 0;
}

// Shows the inner call in place of the outer one while it lasts.
int follow_inside(const Call& call) {
  abi::ThreadHead& head = self.shown->head;
  const abi::ThreadHead outer = head;
  const abi::Record outer_call = current_call();
  const Word outer_frame = self.frame;
  const std::size_t outer_depth = self.depth++;
  leave();
  if (abi::calls[outer_call.call].has(Role::requests) && outer_call.count > 0) {
    head.first_awaited =
        std::min<std::uint64_t>(outer.first_awaited + outer_call.count, self.shown->awaited.size());
  }
  const int code = follow(call);
  current_call() = outer_call;
  head.first_awaited = outer.first_awaited;
  keep_order();
  head.inside = outer.inside;
  self.depth = outer_depth;
  self.frame = outer_frame;
  return code;
}

// An error handler that throws or jumps leaves its call unfinished. A call from a callback would be
// deeper in the stack than that one, by MPI's frames and the callback's.
bool outer_call_was_abandoned(const Call& call) {
  constexpr Word wrapper_frame = 128;
  return reinterpret_cast<Word>(&call.arguments) + wrapper_frame >= self.frame;
}

}  // namespace

int dispatch(std::size_t entry, Call::Arguments& arguments, Word caller) {
  const Call call{abi::calls[entry / 2], static_cast<abi::CallId>(entry / 2), entry % 2 != 0, arguments};
  if (call.spec.shape == Shape::init) start_watching();
  if (!watching()) return call.forward();
  if (call.spec.shape >= Shape::set_name) return bookkeeping_call(call);
  if (self.frame == ThisThread::unknown && !register_thread()) return call.forward();
  if (self.frame != ThisThread::idle && self.depth == 0 && outer_call_was_abandoned(call)) leave();
  if (self.frame == ThisThread::idle) return follow(call);
  if (self.depth + 1 < ThisThread::deepest && comes_from_callback(call, caller)) return follow_inside(call);
  return call.forward();
}

}  // namespace hangsight::probe
