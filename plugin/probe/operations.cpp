#include "operations.h"

namespace hangsight::probe {

int fail_operation(int code, Slot object) {
  const abi::Record& record = current_call();
  const abi::CallSpec& spec = abi::calls[record.call];
  const bool never_began = is_argument_error(code);
  note_returned_error(code);
  leave();
  note_return();
  if (object == 0) return code;

  const TableLock lock;
  const bool carries_message = spec.shape == abi::Shape::blocking || spec.shape == abi::Shape::starting;
  if (!never_began) {
    if (spec.sends() || spec.receives()) note_miscount(object);
  } else if (spec.numbered()) {
    --page->objects.rows[object].collectives;
  } else if (spec.sends() && carries_message) {
    --channel(object, record.to, record.to_tag).sent;
  }
  return code;
}

}  // namespace hangsight::probe
