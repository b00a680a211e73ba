// Names of users and of this machine. Those of users may come from a directory server, so asking can block.
#pragma once

#include <cstdint>
#include <string>

namespace hangsight {

// The number as text, for a user who has no name.
std::string user_name(std::uint32_t uid);

bool is_in_group(std::uint32_t uid, std::uint32_t gid);

// Up to the first dot, as Slurm names a node by default.
std::string short_host_name();

}  // namespace hangsight
