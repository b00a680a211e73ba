#include "render/own_output.h"

#include <fnmatch.h>

#include <algorithm>

#include "core/names.h"

namespace hangsight {
namespace {

// As for fnmatch. Slurm's lines; Open MPI's, which start with [host:pid]; Hydra's banner; UCX's and
// gfortran's backtraces.
constexpr auto chatter =
    spelt("srun: *", "slurmstepd*: *", "\\[*:*[0-9]] *", "=   *",
          "=====*=====", "YOUR APPLICATION TERMINATED*", "This typically refers to a problem*",
          "Please see the FAQ page*", "==== backtrace*", "[ 0-9][0-9]  */*(*", "#[0-9]* 0x*", "\tat *", "");

bool is_chatter(const std::string& line) {
  return std::ranges::any_of(chatter, [&](std::string_view pattern) {
    return fnmatch(std::string(pattern).c_str(), line.c_str(), 0) == 0;
  });
}

}  // namespace

std::vector<std::string> own_output(std::vector<std::string> lines) {
  // Open MPI puts one of these above and below each of its explanations.
  const std::string rule(74, '-');
  for (auto top = std::ranges::find(lines, rule); top != lines.end();) {
    const auto bottom = std::find(std::next(top), lines.end(), rule);
    if (bottom == lines.end()) break;
    top = lines.erase(top, std::next(bottom));
    top = std::find(top, lines.end(), rule);
  }
  std::erase_if(lines, is_chatter);
  return lines;
}

}  // namespace hangsight
