#pragma once

#include <string>

#include "core/capture_order.h"

namespace hangsight {

// Runs the helper program at `helper`, and blocks until it ends or the order's deadline passes.
// There is always one result for each target: what could not be read is a gap.
Capture capture(const std::string& helper, const CaptureOrder& order);

}  // namespace hangsight
