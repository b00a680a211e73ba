#pragma once

#include "session.h"

namespace hangsight {

struct DoctorRequest {
  bool test = false;
  std::string partition;
};

// Returns 0 if every check holds.
Result<int> doctor(const Session& session, const DoctorRequest& request);

}  // namespace hangsight
