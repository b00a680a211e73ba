#pragma once

#include <string>

#include "core/settings.h"

namespace hangsight {

struct Policy {
  Mode mode = Mode::automatic;
  Duration timeout{};
  Duration silence_limit{};  // zero is off
  std::string origin;        // "the site's defaults", "the rule on line 12", "the job's options"
  bool operator==(const Policy&) const = default;
};

// The site's defaults, then its rules, then the user's choices within the site's bounds.
// An interactive job is only reported on, unless it chose a mode or a silence limit itself.
Policy policy_for(const Settings& settings, const Job& job, const Choices& choices);

// No job with these choices has a shorter timeout or silence limit, so until then Slurm need not be asked
// which rules apply to it.
Duration shortest_patience(const Settings& settings, const Choices& choices);

}  // namespace hangsight
