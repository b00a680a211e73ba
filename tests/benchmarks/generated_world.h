// Evidence of a hang, as a node's agent would send it.
#pragma once

#include <fmt/core.h>

#include "core/snapshot.h"

namespace hangsight {

enum class Shape {
  pair,       // two ranks wait for each other, and the rest in a reduction
  chain,      // each rank waits for the next
  stacks,     // the same, and no two stacks are alike
  wildcards,  // each rank receives from any source
  groups,     // one of each 16 ranks has left its own communicator's reduction
};
constexpr auto names(Shape) { return spelt("pair", "chain", "stacks", "wildcards", "groups"); }

inline Stack generated_stack(const std::string& call, std::uint32_t line) {
  Stack stack;
  for (const char* function : {"main", "time_step", "solve", "exchange"}) {
    stack.frames.push_back({.function = function, .file = "solver.c", .line = 100, .module = "/bin/solver"});
  }
  stack.frames.back().line = line;
  stack.frames.back().offset = line;
  for (const std::string& function : {call, std::string("opal_progress")}) {
    stack.frames.push_back({.function = function, .module = "/lib/libmpi.so.40"});
  }
  return stack;
}

inline MpiState generated_state(Shape shape, Rank rank, Rank size) {
  constexpr Rank group_size = 16;
  MpiState state{.library = "Open MPI 4.1.4",
                 .main_thread = 1,
                 .objects = {{.id = world_object, .size = size, .rank = rank}}};
  Operation call{.call = "MPI_Recv",
                 .pattern = Pattern::message,
                 .on = world_object,
                 .from = Envelope{(rank + 1) % size, 7}};
  if (shape == Shape::wildcards) call.from->peer.reset();
  if (shape == Shape::pair && rank == 1) call.from->peer = 0;
  if (shape == Shape::groups) {
    state.objects.push_back({.id = static_cast<ObjectId>(100 + rank / group_size),
                             .parent = world_object,
                             .made_by = "MPI_Comm_split",
                             .size = group_size,
                             .rank = rank % group_size});
  }
  if (shape == Shape::groups || (shape == Shape::pair && rank > 1)) {
    Membership& joined = rank % group_size == 0 ? state.objects.front() : state.objects.back();
    call = {.call = "MPI_Allreduce",
            .pattern = Pattern::collective,
            .on = joined.id,
            .number = ++joined.collectives};
  }
  state.calls = {{.thread = 1, .operation = std::move(call)}};
  return state;
}

// Ranks `first` up to `end` of a world of `size`.
inline Snapshot generated_part(Shape shape, const std::string& node, Rank first, Rank end, Rank size) {
  Snapshot part{.stacks = {generated_stack("MPI_Recv", 1), generated_stack("MPI_Allreduce", 2)}};
  for (Rank rank = first; rank < end; ++rank) {
    MpiState state = generated_state(shape, rank, size);
    StackId stack = state.calls.front().operation.from ? 0 : 1;
    if (shape == Shape::stacks) {
      stack = static_cast<StackId>(part.stacks.size());
      part.stacks.push_back(generated_stack("MPI_Recv", static_cast<std::uint32_t>(10 + rank)));
    }
    part.processes.push_back(
        {.node = node,
         .pid = 1,
         .rank = rank,
         .executable = "/bin/solver",
         .threads = {{.id = 1, .activity = Activity::running, .samples = {stack, stack}}},
         .mpi = std::move(state),
         .probe_loaded = true,
         .mpi_quiet = 1h,
         .io_quiet = 1h});
  }
  return part;
}

}  // namespace hangsight
