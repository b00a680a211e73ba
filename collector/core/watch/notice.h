// The lines in which a user is told.
#pragma once

#include <string>

#include "core/watch/signals.h"

namespace hangsight {

// "deadlock, confirmed. Ranks 0 and 1 wait for each other. Cancelling the job. More: hangsight
// show 41"
std::string notice_of(const Incident& incident);

// For the top of the run that follows a requeue.
std::string reminder_of(const Incident& incident);

std::string warning_of(const Crowding& crowding);

// For where nothing else says who speaks.
inline std::string with_our_name(const std::string& line) { return "hangsight: " + line; }

}  // namespace hangsight
