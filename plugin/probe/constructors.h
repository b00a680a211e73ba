// Calls that make, name and free communicators, windows and files.
#pragma once

#include "call.h"
#include "slot_index.h"

namespace hangsight::probe {

int construct_call(const Call& call);
int duplicate_call(const Call& call);
int destroy_call(const Call& call);

// The communicator to the parents of a spawned world, which MPI_Init makes.
void adopt_parent_communicator();

}  // namespace hangsight::probe
