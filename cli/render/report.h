// The report that a user reads in a terminal.
#pragma once

#include <optional>
#include <string>

#include "core/report.h"
#include "render/sheet.h"

namespace hangsight {

// What to show beyond the first screen.
struct Depth {
  std::optional<RankSet> only;  // limits the sections to these ranks
  bool ranks = false;
  bool stacks = false;
  bool communicators = false;
  bool messages = false;
  bool calls = false;
  bool nodes = false;
  bool output = false;
};

// The verdict and the evidence for it: with no depth, on one screen at any size of job.
std::string report_text(const Report& report, const TextLayout& layout = {}, const Depth& depth = {});

}  // namespace hangsight
