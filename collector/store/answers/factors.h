// What a recurring fault follows. This is pure: signatures.cpp gathers the figures.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "store/questions.h"

namespace hangsight {

// One incident of the fault.
struct Sighting {
  RankSet culprits;
  std::int32_t size = 0;
  std::string nodes;  // of the world, in Slurm's range form, as is the next
  std::string culprit_nodes;
};

struct Exposure {
  std::int64_t incidents = 0;
  std::int64_t runs = 0;
};

struct FaultHistory {
  Kind kind = Kind::none;
  std::vector<Sighting> latest;
  std::map<std::string, std::int64_t> by_program;  // all of its incidents
  std::map<std::string, Exposure> by_mpi;          // with all runs of those programs
  // The share of the cluster's work that a node has done.
  std::function<double(const std::string& node)> share_of_work;
};

struct Explanation {
  std::vector<Factor> factors;  // most specific first
  std::string evidence;
  std::string conclusion;  // "the cause is in the program, not in a node"; empty with no factor
};

Explanation explain_fault(const FaultHistory& history);

// The key with the highest count. There must be one.
inline const auto& commonest(const std::map<std::string, std::int64_t>& counts) {
  return *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
}

}  // namespace hangsight
