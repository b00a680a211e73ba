#pragma once

#include <string>
#include <string_view>

namespace hangsight {

// A symbol as its programmer knows it: "mesh::exchange" from C++, with no return type or parameters, and
// "grid::solve" from a Fortran module. Versions, and the suffixes of clones and contained procedures, are
// dropped.
std::string function_name(std::string_view symbol);

}  // namespace hangsight
