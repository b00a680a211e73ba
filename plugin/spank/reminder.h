#pragma once

#include <cstdint>

#include "text.h"

namespace hangsight::spank {

// In the script's own process: says why the job was requeued, if we did that.
void print_reminder(const Text& run_dir, std::uint32_t job, std::uint32_t restart);

}  // namespace hangsight::spank
