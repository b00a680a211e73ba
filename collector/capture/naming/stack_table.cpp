#include "capture/naming/stack_table.h"

namespace hangsight {
namespace {

std::vector<Frame> frames_at(const Location& location) {
  if (location.module == nullptr) return {Frame{}};
  const Module& module = *location.module;
  const auto named = module.names.find(location.offset);
  std::vector<Frame> frames = named != module.names.end() ? named->second : std::vector<Frame>(1);
  for (Frame& frame : frames) {
    frame.module = module.path;
    frame.offset = location.offset;
    frame.build_id = module.file ? module.file->build_id() : "";
    frame.signal = location.signal;
  }
  return frames;
}

Stack stack_of(const Trace& trace) {
  Stack stack{.cut_short = trace.cut_short};
  for (auto location = trace.locations.rbegin(); location != trace.locations.rend(); ++location) {
    for (Frame& frame : frames_at(*location)) stack.frames.push_back(std::move(frame));
  }
  return stack;
}

}  // namespace

StackId StackTable::add(const Trace& trace) {
  for (const Location& location : trace.locations) {
    if (location.module != nullptr) location.module->wanted.insert(location.offset);
  }
  return traces_.try_emplace(trace, next_id()).first->second;
}

StackId StackTable::add(const Stack& named) { return named_.try_emplace(named, next_id()).first->second; }

std::vector<Stack> StackTable::stacks() const {
  std::vector<Stack> all(next_id());
  for (const auto& [trace, id] : traces_) all[id] = stack_of(trace);
  for (const auto& [stack, id] : named_) all[id] = stack;
  return all;
}

}  // namespace hangsight
