// Slurm's calls, with values for results.
#pragma once

// It declares the entry points outside its own extern "C".
extern "C" {
#include <slurm/spank.h>
}

#include <cstdlib>

#include "text.h"

namespace hangsight::spank {

// Zero, if Slurm does not have it.
template <class Value = std::uint32_t>
Value item(spank_t spank, spank_item_t which) {
  Value value{};
  return spank_get_item(spank, which, &value) == ESPANK_SUCCESS ? value : Value{};
}

// From the step's environment; empty if it is not set. Valid until that variable is changed.
inline std::string_view job_variable(spank_t spank, std::string_view name) {
  for (char** entry = item<char**>(spank, S_JOB_ENV); entry != nullptr && *entry != nullptr; ++entry) {
    if (const auto value = value_of(name, *entry)) return *value;
  }
  return "";
}

// From this process's environment; empty if it is not set.
inline std::string_view own_variable(const char* name) {
  const char* value = getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace hangsight::spank
