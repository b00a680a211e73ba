// A check on collectives whose counts differ by member, such as MPI_Alltoallv. Each member adds what it
// sends and subtracts what it expects, weighted by sender and receiver. If they agree, the sum is 0.
#pragma once

#include "call.h"

namespace hangsight::probe {

// Records this rank's term, if its datatypes are known. Needs the TableLock. It takes a copy of the call:
// a reference would force every inline wrapper to keep its arguments in memory.
void describe_balance(abi::CallId id, bool large, Call::Arguments arguments, const abi::Object& communicator,
                      abi::Record& record);

}  // namespace hangsight::probe
