// Evidence of worlds that ended badly while the server could not be told. It outlives the agent.
#pragma once

#include <map>

#include "core/watch/signals.h"
#include "hangsight/result.h"

namespace hangsight {

class Spool {
 public:
  static constexpr std::size_t most_entries = 200;
  static constexpr std::size_t most_entry_bytes = std::size_t{32} << 20;

  // Takes up what the folder holds.
  explicit Spool(std::string folder);

  Result<> add(const Bequest& bequest);
  Result<Snapshot> read(const WorldRef& ref) const;
  void remove(const WorldRef& ref);

  const std::map<WorldRef, JobPulse>& entries() const { return entries_; }

 private:
  std::string path_of(const WorldRef& ref) const;

  std::string folder_;
  std::map<WorldRef, JobPulse> entries_;
};

}  // namespace hangsight
