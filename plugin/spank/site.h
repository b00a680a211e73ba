// The plugin's arguments in plugstack.conf.
#pragma once

#include <span>

#include "text.h"

namespace hangsight::spank {

struct Site {
  std::string_view run_dir = "/run/hangsight";  // rundir=DIR, where %n is the node's name
  bool may_opt_out = true;                      // optout=yes|no
};

Site read_site(std::span<char*> arguments);

// For slurmstepd. Empty if it cannot be told.
Text run_dir_on_this_node(const Site& site);

}  // namespace hangsight::spank
