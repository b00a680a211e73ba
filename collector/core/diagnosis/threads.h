// What a process's threads say about it.
#pragma once

#include <string>
#include <vector>

#include "core/diagnosis/world.h"

namespace hangsight::diagnosis {

const Thread* find_thread(const Process& process, Tid id);

// All but those that MPI_Init started.
std::vector<const Thread*> own_threads(const Process& process);

bool is_stopped(const Process& process);
bool is_debugged(const Process& process);

// Every thread of its own waits on a futex that only this process can wake.
bool is_self_locked(const Process& process);

// Threads that each wait for the next, the last for the first. Empty if there are none.
std::vector<const Thread*> lock_cycle(const Process& process);

// A thread outside the rank's calls is allowed to call MPI, and could get that far.
bool has_free_mpi_thread(const RankState& rank);

// The thread, of the rank or of a child that it waits for, that holds the rank up on a file. May be null.
const Thread* thread_blocked_on_file(const RankState& rank);

// The thread whose place says most: the rank's own, unless that only waits for one that works. May be null.
const Thread* telling_thread(const RankState& rank);

// "in read on standard input"
std::string blocked_file_text(const Thread& thread);

// What a rank outside MPI does, to follow its name: "computes", "waits for a child process".
std::string activity_text(const RankState& rank);

}  // namespace hangsight::diagnosis
