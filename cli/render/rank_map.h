#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/diagnosis/describe.h"
#include "core/report.h"

namespace hangsight {

struct MappedRank {
  Rank rank = 0;
  std::string state;  // one of a few, to colour by: "in MPI_Recv", "runs" or "has ended"
  std::string doing;  // in full
};

// The ranks of each node, with the nodes in the order of their first ranks.
using RankMap = std::vector<std::pair<std::string, std::vector<MappedRank>>>;

RankMap rank_map(const Report& report, const ObjectLabels& labels);

}  // namespace hangsight
