#include "core/stack_outline.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "core/diagnosis/frames.h"
#include "core/text.h"

namespace hangsight {
namespace {

using Frames = std::span<const Frame>;

Place place_of(const Frame& frame, PlaceRole role) {
  if (!frame.function.empty()) return {role, frame.function, true, frame.file, frame.line};
  return {role, fmt::format("{}+{:#x}", base_name(frame.module), frame.offset), false, frame.file,
          frame.line};
}

bool has_symbol(const Frame& frame) { return !frame.function.empty(); }

// Debug information names libc's functions by their inner aliases, as in "__GI___libc_read".
std::string public_name(std::string_view function) {
  std::string_view name = function;
  for (const std::string_view prefix : spelt("__GI_", "___", "__libc_", "__new_", "__")) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return std::string(name.empty() ? function : name);
}

// The frames before the program's first: libc's start of a process or of a thread.
std::size_t start_up_length(const Stack& stack, const std::vector<Owner>& owners) {
  std::size_t length = 0;
  // In a stripped program `_start` has no name, and would pass for the program's own.
  if (stack.frames.size() > 1 && stack.frames[1].function.starts_with("__libc_start_main")) length = 1;
  while (length < owners.size() && owners[length] == Owner::runtime && !stack.frames[length].signal) ++length;
  return length == owners.size() && length > 0 ? length - 1 : length;
}

class Outliner {
 public:
  explicit Outliner(const RecordedCall& call) : call_(call) {}

  void add_remark(std::string text) { places_.push_back({PlaceRole::remark, std::move(text)}); }

  void add(Frames frames, PlaceRole role) {
    for (const Frame& frame : frames) {
      if (owner_of(frame) != Owner::probe) places_.push_back(place_of(frame, role));
    }
  }

  void add_runtime(Frames frames) {
    const auto named = std::ranges::find_if(frames, has_symbol);
    const auto entry = named == frames.end() ? frames.begin() : named;
    add({frames.begin(), entry}, PlaceRole::inner);
    places_.push_back(has_symbol(*entry) ? Place{PlaceRole::runtime, public_name(entry->function)}
                                         : place_of(*entry, PlaceRole::runtime));
    add({entry + 1, frames.end()}, PlaceRole::inner);
  }

  void add_mpi(Frames frames) {
    const std::string name = call_name(frames);
    places_.push_back({PlaceRole::mpi, name});
    for (const Frame& frame : frames) {
      const bool is_entry = frame.function == name || frame.function == "P" + name;
      if (!is_entry) add({&frame, 1}, PlaceRole::inner);
    }
    entered_mpi_ = true;
  }

  Outline finish() && {
    // The stack of an MPI error, or one that could not be unwound, may end before the call.
    if (!entered_mpi_ && call_.certain) places_.push_back({PlaceRole::mpi, call_.name});
    return std::move(places_);
  }

 private:
  std::string call_name(Frames frames) const {
    // The probe records only the outermost call, not one that a callback makes.
    const bool recorded = !entered_mpi_ && !call_.name.empty();
    if (recorded && call_.certain) return call_.name;
    std::string name = mpi_call_in({.frames = {frames.begin(), frames.end()}});
    if (name.starts_with("MPI_")) return name;
    return recorded ? call_.name : "MPI";
  }

  const RecordedCall& call_;
  Outline places_;
  bool entered_mpi_ = false;
};

}  // namespace

Outline outline_of(const Stack& stack, const RecordedCall& call) {
  std::vector<Owner> owners = owners_of(stack);
  std::ranges::replace(owners, Owner::probe, Owner::mpi);
  const Frames frames = stack.frames;
  Outliner outliner(call);
  const auto is_main = [](const Frame& frame) { return frame.function == "main"; };
  if (stack.cut_short && std::ranges::none_of(frames, is_main)) outliner.add_remark("outer frames missing");
  std::size_t first = stack.cut_short ? 0 : start_up_length(stack, owners);
  outliner.add(frames.first(first), PlaceRole::inner);
  while (first < frames.size()) {
    if (frames[first].signal) {
      outliner.add_remark("signal handler");
      ++first;
      continue;
    }
    std::size_t end = first + 1;
    while (end < frames.size() && owners[end] == owners[first] && !frames[end].signal) ++end;
    const Frames run = frames.subspan(first, end - first);
    if (owners[first] == Owner::user) outliner.add(run, PlaceRole::user);
    if (owners[first] == Owner::runtime) outliner.add_runtime(run);
    if (owners[first] == Owner::mpi) outliner.add_mpi(run);
    first = end;
  }
  return std::move(outliner).finish();
}

Outline with_python(const Outline& native, const Stack& python) {
  Outline places;
  for (const Frame& frame : python.frames) places.push_back(place_of(frame, PlaceRole::user));
  // The interpreter counts as start-up, so what is left of the native stack is what Python called.
  const auto called =
      std::ranges::find_if(native, [](const Place& place) { return place.role != PlaceRole::inner; });
  places.insert(places.end(), called, native.end());
  return places;
}

}  // namespace hangsight
