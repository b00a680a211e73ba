#pragma once

#include <memory>
#include <vector>

#include "capture/kernel/stack_copy.h"
#include "capture/naming/address_space.h"

struct unw_addr_space;

namespace hangsight {

// A stack that has no names yet.
struct Trace {
  std::vector<Location> locations;  // innermost first; of the call, where the stack holds a return address
  bool cut_short = false;
  auto operator<=>(const Trace&) const = default;
};

// Unwinds copies of the stacks of one process, by the rules in its modules' files.
class Unwinder {
 public:
  // Outer frames that lie beyond a copy are read from `memory`, as they are by now.
  Unwinder(AddressSpace& space, const ProcessMemory& memory);

  Trace unwind(const StackCopy& copy);

  Trace trace_of(const std::vector<std::uint64_t>& return_addresses);

 private:
  struct Destroy {
    void operator()(unw_addr_space* cache) const;
  };

  bool starts_thread(std::uint64_t return_address);

  AddressSpace* space_;
  const ProcessMemory* memory_;
  std::unique_ptr<unw_addr_space, Destroy> cache_;
};

}  // namespace hangsight
