#pragma once

#include "core/watch/signals.h"
#include "hangsight/result.h"

namespace hangsight {

// Leaves it where the plugin looks (abi/reminder.h), and clears away those whose jobs have long since
// started.
Result<> leave_reminder(const std::string& run_dir, const Reminder& reminder);

}  // namespace hangsight
