#pragma once

#include <string_view>

namespace hangsight::probe {

// The class of an error code, or 0 for a code that MPI might not know.
int error_class_of(int code);

// In this MPI's numbering, and without "MPI_ERR_".
std::string_view error_class_name(int error_class);

}  // namespace hangsight::probe
