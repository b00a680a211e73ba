// Words that the terminal report and the page share. They are not yet tamed.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/report.h"

namespace hangsight {

// "1 rank" or "1,024 ranks".
std::string counted(std::size_t count, std::string_view noun);

// A list of nodes in Slurm's range form, cut after a few ranges.
std::string brief_nodes(std::string_view nodes);

// "Incident 41", or "Snapshot" for one that is not stored.
std::string title_of(const Incident& incident);
// "job 8123 (lu-solve, ada)".
std::string job_text(const Job& job);
// "64 ranks on n[01-04]".
std::string extent_of(const Incident& incident);
// "cancelled", "recovered" or "open since".
std::string_view fate_of(const Incident& incident);
// "DEADLOCK, confirmed".
std::string verdict_of(const Finding& finding);
// The time without progress, and what was done about it and why. It may be empty.
std::string outcome_of(const Incident& incident);

// "ranks 2-63 on n[01-04]".
std::string who_of(const Party& party);
// "computes", "sleeps" or "is stopped".
std::string_view activity_text(Activity activity);
// "was killed by SIGKILL" or "exited with status 1".
std::string death_text(const Process& process);
// "rank 17 on n042: traced by pid 991", with the gaps that have one reason in one line.
std::vector<std::string> gap_lines(const Snapshot& snapshot);
// The lines that a terminal would have shown.
std::vector<std::string> output_lines(const Snapshot& snapshot);

}  // namespace hangsight
