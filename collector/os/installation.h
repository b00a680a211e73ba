// Where the other installed files are, seen from the running program.
#pragma once

#include <string>
#include <string_view>

namespace hangsight {

std::string_view version();

// For a program in bin/ or sbin/.
std::string install_prefix();

// A file in the folder that holds the probe and the capture helper.
std::string private_file(std::string_view name);

}  // namespace hangsight
