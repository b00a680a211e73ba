#pragma once

#include <string>
#include <vector>

namespace hangsight {

// When a rank dies, launchers and MPI print far more than it did. This takes out their lines.
std::vector<std::string> own_output(std::vector<std::string> lines);

}  // namespace hangsight
