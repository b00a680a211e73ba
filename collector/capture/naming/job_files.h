// Opening the files that a job names. Any of these calls can block for as long as a mount hangs.
#pragma once

#include <string>

#include "hangsight/result.h"
#include "os/descriptor.h"

namespace hangsight {

// The path by which this process reaches a file that it has open.
std::string path_through(const Descriptor& file);

// Anything else is refused unopened: merely opening a FIFO or a device has effects.
Result<Descriptor> open_regular_file(const std::string& path);

// The last lines of a job's output. A pipe, a terminal or /dev/null has none.
Result<std::string> output_tail(const std::string& path);

}  // namespace hangsight
