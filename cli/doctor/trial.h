// A job that hangs, followed from its submission to its end.
#pragma once

#include <functional>

#include "doctor/checks.h"

namespace hangsight {

// Reports each stage as it is passed or failed, and leaves no job behind.
void run_trial(const Session& session, const std::string& partition,
               const std::function<void(const Check&)>& report);

}  // namespace hangsight
