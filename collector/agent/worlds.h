// Sorts a job's processes into worlds.
#pragma once

#include "agent/census.h"

namespace hangsight {

// One world on this node. It points into the census, and is good until that next changes.
struct LocalWorld {
  std::string id;
  const Step* step = nullptr;
  const Placement* placement = nullptr;  // none if it is the step's own
  std::vector<const Member*> members;
  std::map<Rank, const Member*> principals;
};

const std::string& world_of(const Census& census, const Member& member);
Rank rank_of(const Member& member);

std::vector<LocalWorld> worlds_of(const Census& census);

}  // namespace hangsight
