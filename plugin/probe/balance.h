// A check on collectives whose counts differ by member, such as MPI_Alltoallv. Each member adds what it
// sends and subtracts what it expects, weighted by sender and receiver. If they agree, the sum is 0.
#pragma once

#include <optional>

#include "call.h"

namespace hangsight::probe {

// This rank's term, if its datatypes are known. Needs the TableLock.
std::optional<std::uint64_t> balance_of(const Call& call, const abi::Object& communicator);

}  // namespace hangsight::probe
