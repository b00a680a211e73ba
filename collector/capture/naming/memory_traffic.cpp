#include "capture/naming/memory_traffic.h"

#include <algorithm>
#include <set>

#include "core/text.h"

namespace hangsight {
namespace {

bool is_copying(const Stack& stack) {
  if (stack.frames.empty()) return false;
  const Frame& innermost = stack.frames.back();
  // Without the C library's debug file, its variants of memcpy have no names.
  if (innermost.function.empty()) return base_name(innermost.module).starts_with("libc.so");
  constexpr auto copiers = spelt("memcpy", "memmove", "process_vm_readv", "process_vm_writev");
  return std::ranges::any_of(
      copiers, [&](std::string_view name) { return innermost.function.find(name) != std::string::npos; });
}

}  // namespace

Traffic memory_traffic(const Thread& thread, const std::vector<StackCopy>& samples,
                       const std::vector<Stack>& stacks) {
  std::set<Registers> while_copying;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (samples[i].was_running && is_copying(stacks[thread.samples[i]]))
      while_copying.insert(samples[i].registers);
  }
  if (while_copying.size() > 1) return Traffic::moving;
  const bool ran_unseen = samples.empty() && thread.activity == Activity::running;
  return while_copying.empty() && !ran_unseen ? Traffic::still : Traffic::unknown;
}

Traffic either(Traffic one, Traffic other) {
  if (one == Traffic::moving || other == Traffic::moving) return Traffic::moving;
  return one == other ? one : Traffic::unknown;
}

}  // namespace hangsight
