// Every key of the configuration file, and where its value goes.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/settings.h"
#include "hangsight/result.h"

namespace hangsight::config {

// A key works on a line of settings, in a rule, or in both. An error completes the words "expected ...".
struct Key {
  std::string_view name;
  Result<> (*set)(Settings& settings, std::string_view value) = nullptr;
  Result<> (*set_in_rule)(SiteRule& rule, std::string_view value) = nullptr;

  // Such a key makes its line a rule.
  bool selects_jobs() const { return set == nullptr; }
};

std::span<const Key> all_keys();

// In any letter case. The error names the nearest key, or all of them if none is near.
Result<const Key*> find_key(std::string_view name);

}  // namespace hangsight::config
