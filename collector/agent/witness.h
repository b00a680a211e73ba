// This node's part of a snapshot.
#pragma once

#include "agent/census.h"
#include "core/capture_order.h"
#include "core/watch/signals.h"

namespace hangsight {

// Takes what it needs from the census when it is made, so that testify() can run on another thread.
class Witness {
 public:
  Witness(const Census& census, const Summons& summons, std::string node);

  // Reads the pages and runs the capture helper, which blocks.
  Snapshot testify(const std::string& helper) const;

 private:
  struct Subject {
    ProcessId id;
    Rank rank = 0;
    bool principal = false;
    std::string executable;
    std::optional<PageView> page;
    Vitals vitals;
    std::optional<Death> death;
  };

  Process describe(const Subject& subject, CapturedProcess captured, std::optional<MpiState> mpi) const;

  std::string node_;
  CaptureOrder order_;
  std::vector<Subject> subjects_;
};

}  // namespace hangsight
