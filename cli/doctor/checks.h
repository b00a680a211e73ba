// What must hold for a cluster to be watched, as far as it can be seen from this machine.
#pragma once

#include <string>
#include <vector>

#include "session.h"

namespace hangsight {

struct Check {
  std::string subject;
  bool holds = false;
  std::string found;
  std::string remedy;
};

std::vector<Check> check_site(const Session& session);

}  // namespace hangsight
