#pragma once

#include <map>

#include "capture/naming/unwinder.h"

namespace hangsight {

// Gives each different stack one id. Traces get theirs before they have names, so that all the addresses in a
// module can be looked up together.
class StackTable {
 public:
  // Marks the trace's addresses as wanted in their modules.
  StackId add(const Trace& trace);
  StackId add(const Stack& named);

  // By id, with whatever names the modules have by now.
  std::vector<Stack> stacks() const;

 private:
  StackId next_id() const { return static_cast<StackId>(traces_.size() + named_.size()); }

  std::map<Trace, StackId> traces_;
  std::map<Stack, StackId> named_;
};

}  // namespace hangsight
