#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/diagnosis/describe.h"

namespace hangsight {

// A communicator, window or file, as all of its members see it.
struct SharedObject {
  std::string label;
  std::string origin;  // "MPI_Comm_dup of #3"
  RankSet members;
  std::string collectives;  // how many the members have entered: "26", or "25 by rank 3; 26 by ranks 0-2"
  bool uneven = false;      // they have not all entered as many
};

// In the order of their labels. MPI_COMM_SELF is left out.
std::vector<SharedObject> shared_objects(const Snapshot& snapshot, const ObjectLabels& labels);

}  // namespace hangsight
