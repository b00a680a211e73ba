// What to do about a confirmed stall.
#pragma once

#include "core/incident.h"

namespace hangsight {

struct Circumstances {
  Mode mode = Mode::automatic;
  std::uint32_t max_requeues = 0;
  bool others_work = false;       // something else in the job works, or sleeps on a timer
  std::vector<Incident> earlier;  // of this job
};

struct Decision {
  Action action = Action::none;
  std::string reason;
};

Decision decide(const Incident& incident, const Circumstances& circumstances);

// The nodes that a requeue should avoid.
std::vector<std::string> suspect_nodes(const Finding& finding);

}  // namespace hangsight
