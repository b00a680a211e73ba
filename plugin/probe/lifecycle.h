// The start and end of MPI, by MPI_Init or by sessions.
#pragma once

#include "call.h"

namespace hangsight::probe {

int init_call(const Call& call);
int finalize_call(const Call& call);

}  // namespace hangsight::probe
