// What is known of an MPI library from its own description.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hangsight::page {

// "Open MPI 4.1.4", from the text of MPI_Get_library_version.
std::string library_name(std::string_view version_text);

// How many communicators a rank can hold. A rank that has held more is on a build with another limit.
std::optional<std::uint64_t> communicator_limit(std::string_view name, std::uint64_t peak);

}  // namespace hangsight::page
