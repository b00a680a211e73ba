#include "completions.h"

namespace hangsight::probe {

int fail_completion(int code, Word array, const Word* handles, std::size_t count, std::uint64_t serial) {
  fail_operation(code, 0);
  const TableLock lock;
  for (std::size_t i = 0; array != 0 && i < count; ++i) {
    const Slot slot = find_request(handles[i], serial);
    if (page->requests.rows[slot].state != abi::RequestState::active) continue;
    // Whether a persistent request has ended cannot be told from its handle.
    if (!tables->requests[slot].persistent && handle_at(array, i) == handles[i]) continue;
    require_status(slot);
    complete_request(slot, 0);
  }
  return code;
}

}  // namespace hangsight::probe
