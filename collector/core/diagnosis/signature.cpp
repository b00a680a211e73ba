// A name for a fault that is the same on any ranks, nodes, job size and MPI. Signatures are stored, so
// what goes into one must not change.
#include <fmt/core.h>

#include <set>

#include "core/diagnosis/explain.h"
#include "core/text.h"

namespace hangsight::diagnosis {
namespace {

// Sites build one program per MPI, and tell them apart by a suffix: lmp.openmpi, cp2k.psmp.
std::string_view program_of(const Scene& scene, const Verdict& verdict) {
  if (scene.world.size() == 0) return {};
  const Index index = verdict.culprits.empty() ? 0 : verdict.culprits.front();
  const std::string_view name = base_name(scene.world[index].process->executable);
  return name.substr(0, std::min(name.find('.', 1), name.find(" (deleted)")));
}

// The ranks whose places tell the fault.
Indices witnesses(const Scene& scene, const Verdict& verdict) {
  switch (verdict.kind) {
    // These strike a program anywhere.
    case Kind::none:
    case Kind::silent:
    case Kind::node_lost:
    case Kind::frozen: return {};
    // A running rank's frames differ from sample to sample. Where the others wait for it does not.
    case Kind::startup:
    case Kind::straggler: return scene.waiting;
    default: return verdict.culprits.empty() ? scene.waiting : verdict.culprits;
  }
}

}  // namespace

std::string function_path(const StackFacts& stack) {
  std::string path;
  std::string_view previous;
  const auto add = [&](const Frame* frame) {
    if (frame == nullptr || frame->function.empty() || frame->function == previous) return;
    previous = frame->function;
    path += ">" + frame->function;
  };
  for (const Frame* frame : stack.callers) add(frame);
  if (stack.user_code_inside) add(stack.innermost);
  return path;
}

std::string signature_of(const Scene& scene, const Verdict& verdict) {
  std::set<std::string> marks(verdict.marks.begin(), verdict.marks.end());
  if (marks.empty()) {
    std::set<std::pair<std::string, const StackFacts*>> places;
    for (const Index index : witnesses(scene, verdict)) {
      const Thread* thread = scene.world[index].thread();
      const bool in_python = thread != nullptr && thread->python;
      places.emplace(scene.call_name(index),
                     in_python ? &scene.world.facts(thread->python) : &scene.world.facts(thread));
    }
    for (const auto& [call, stack] : places) marks.insert(call + function_path(*stack));
  }
  std::uint64_t hash = stable_hash(fmt::format("{} {}", name_of(verdict.kind), program_of(scene, verdict)));
  for (const std::string& mark : marks) hash = stable_hash("\n" + mark, hash);
  return fmt::format("{:08x}", static_cast<std::uint32_t>(hash ^ (hash >> 32U)));
}

}  // namespace hangsight::diagnosis
