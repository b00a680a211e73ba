// Formats for other programs to draw.
#pragma once

#include <optional>
#include <string>

#include "core/report.h"

namespace hangsight {

// For flame graphs: a line for each distinct stack, with the number of samples that had it.
std::string folded_stacks(const Snapshot& snapshot, const std::optional<RankSet>& only = {});

// The wait-for graph in Graphviz's language.
std::string wait_graph_dot(const Incident& incident);

}  // namespace hangsight
