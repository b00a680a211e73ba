#pragma once

#include <string>
#include <vector>

#include "core/report.h"

namespace hangsight {

struct Moment {
  WallTime time;
  std::string what;
  bool fault = false;
};

// From the job's start to its time limit, in order.
std::vector<Moment> timeline_of(const Report& report);

}  // namespace hangsight
