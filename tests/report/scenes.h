// Reports to draw, with the frames that real stacks have.
#pragma once

#include <string>
#include <vector>

#include "core/report.h"

namespace hangsight::scenes {

using Frames = std::vector<Frame>;

Frame own(const std::string& function, std::uint32_t line);
Frame of_mpi(const std::string& function);
Frame of_libc(const std::string& function);
Frame of_probe();
Frame trampoline();

// From `_start` to main at `line`, and then `frames`.
Frames below_main(std::uint32_t line, const Frames& frames);

StackId add_stack(Snapshot& snapshot, Frames frames);

// The next rank, with a main thread that has these samples and, if `call` is not empty, has long been in it.
Process& add_rank(Snapshot& snapshot, const std::vector<Frames>& samples, const std::string& call = "");

// Ranks 0 and 1 wait for each other across two communicators, and the rest for rank 0.
Report deadlock(Rank size = 64);

// Every rank is somewhere else, and every list is long.
Report all_different(Rank size);

// `text` in every place that a job can write to.
Report deadlock_full_of(const std::string& text);

}  // namespace hangsight::scenes
