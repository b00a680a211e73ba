#include "store/answers/factors.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "core/text.h"
#include "store/incident_rows.h"
#include "store/tallies.h"

namespace hangsight {
namespace {

using Counts = std::map<std::string, std::int64_t>;

constexpr std::int64_t fewest_sightings = 3;
constexpr double chance_for_node = 0.15;  // three in a row on one node of a pair
constexpr double chance_for_mpi = 0.05;
constexpr std::size_t most_libraries_named = 4;

// A stray incident with the same signature should not hide a pattern.
bool nearly_all(std::int64_t part, std::int64_t whole) { return 5 * part >= 4 * whole; }

std::string how_often(std::int64_t part, std::int64_t whole) {
  return part == whole ? "always" : fmt::format("{} of {} times", part, whole);
}

// Where the latest incidents struck.
struct Spread {
  std::int64_t sightings = 0;
  Counts ranks;  // only where some ranks were not to blame
  Counts nodes;
  std::set<std::string> placements;

  explicit Spread(const std::vector<Sighting>& latest) : sightings(std::ssize(latest)) {
    Counts lists;
    for (const Sighting& sighting : latest) {
      const bool singled_out =
          !sighting.culprits.empty() && std::cmp_less(sighting.culprits.size(), sighting.size);
      if (singled_out) ++ranks[sighting.culprits.brief()];
      ++lists[sighting.culprit_nodes];
      placements.insert(sighting.nodes);
    }
    for (const auto& [list, count] : lists) {
      for (const std::string& node : hosts_in(list)) nodes[node] += count;
    }
  }
  bool dominated(const Counts& counts) const {
    return !counts.empty() && nearly_all(commonest(counts).second, sightings);
  }
};

// How likely the node was to be blamed so often, had the fault struck at random.
double chance_of_node(const FaultHistory& history, const std::string& node) {
  double chance = 1;
  for (const Sighting& sighting : history.latest) {
    const auto blamed = hosts_in(sighting.culprit_nodes);
    if (std::ranges::find(blamed, node) == blamed.end()) continue;
    const std::size_t used = hosts_in(sighting.nodes).size();
    // A job that had only this node may have been pinned to it, so it counts for no more than a pair.
    chance *= used > 1 ? static_cast<double>(blamed.size()) / static_cast<double>(used)
                       : std::max(0.5, history.share_of_work(node));
    if (chance <= chance_for_node) break;
  }
  return chance;
}

std::optional<std::string> rank_evidence(const Spread& spread) {
  if (!spread.dominated(spread.ranks) || spread.nodes.size() < 2 || spread.dominated(spread.nodes)) return {};
  const auto& [ranks, count] = commonest(spread.ranks);
  return fmt::format("{} {} {}, on {} different nodes", how_often(count, spread.sightings),
                     number_in<Rank>(ranks) ? "rank" : "ranks", ranks, spread.nodes.size());
}

std::optional<std::string> node_evidence(const FaultHistory& history, const Spread& spread) {
  if (!node_could_cause(history.kind) || !spread.dominated(spread.nodes)) return {};
  // The same rank in the same place each time fits a bug as well as it fits a node.
  const bool repeated_as_is = spread.dominated(spread.ranks) && spread.placements.size() == 1;
  if (repeated_as_is && !machine_may_be_at_fault(history.kind)) return {};
  const auto& [node, count] = commonest(spread.nodes);
  if (chance_of_node(history, node) > chance_for_node) return {};
  return fmt::format("{} on node {}", how_often(count, spread.sightings), node);
}

std::optional<std::string> mpi_evidence(const FaultHistory& history) {
  std::vector<std::pair<std::string, Exposure>> libraries;
  Exposure all;
  for (auto [library, exposure] : history.by_mpi) {
    if (library.empty()) continue;
    exposure.runs = std::max(exposure.runs, exposure.incidents);
    all = {all.incidents + exposure.incidents, all.runs + exposure.runs};
    libraries.emplace_back(library, exposure);
  }
  if (libraries.size() < 2) return {};
  std::ranges::sort(libraries, std::greater{},
                    [](const auto& entry) { return std::pair(entry.second.incidents, entry.second.runs); });
  const Exposure worst = libraries.front().second;
  const Exposure rest{all.incidents - worst.incidents, all.runs - worst.runs};
  // A library that merely runs most of the jobs has most of the incidents too.
  const bool far_more_often = worst.incidents * rest.runs >= 5 * rest.incidents * worst.runs;
  const double chance = std::pow(static_cast<double>(worst.runs) / static_cast<double>(all.runs),
                                 static_cast<double>(worst.incidents));
  if (!nearly_all(worst.incidents, all.incidents) || !far_more_often || chance > chance_for_mpi) return {};
  libraries.resize(std::min(libraries.size(), most_libraries_named));
  std::vector<std::string> parts;
  parts.reserve(libraries.size());
  for (const auto& [library, exposure] : libraries) {
    parts.push_back(fmt::format("{} of {}{} on {}", grouped(exposure.incidents), grouped(exposure.runs),
                                parts.empty() ? " runs" : "", library));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::optional<std::string> program_evidence(const FaultHistory& history, const Spread& spread) {
  // No program freezes its own node, however often it is there when that happens.
  if (machine_may_be_at_fault(history.kind) || history.by_program.empty()) return {};
  if (node_could_cause(history.kind) && spread.dominated(spread.nodes)) return {};
  std::int64_t all = 0;
  for (const auto& [program, count] : history.by_program) all += count;
  const auto& [program, count] = commonest(history.by_program);
  if (program.empty() || !nearly_all(count, all)) return {};
  return fmt::format("{} in {}", how_often(count, all), program);
}

std::string why_unclear(const Spread& spread) {
  if (spread.sightings < fewest_sightings) return "too few incidents to tell";
  if (!spread.dominated(spread.nodes)) return "no pattern stands out";
  const auto& [node, count] = commonest(spread.nodes);
  return fmt::format("{} on node {}, which may only be where it runs; try it on other nodes",
                     how_often(count, spread.sightings), node);
}

std::string conclusion_from(const std::vector<Factor>& factors) {
  const auto holds = [&](Factor factor) { return std::ranges::find(factors, factor) != factors.end(); };
  if (holds(Factor::node)) return "suspect that node";
  if (holds(Factor::mpi)) return "suspect that MPI library, or how the program uses it";
  if (holds(Factor::program)) return "the cause is in the program, not in a node";
  return holds(Factor::rank) ? "it follows the rank, not a node" : "";
}

}  // namespace

Explanation explain_fault(const FaultHistory& history) {
  const Spread spread(history.latest);
  Explanation explanation;
  const auto add = [&](Factor factor, const std::optional<std::string>& evidence) {
    if (!evidence) return false;
    explanation.factors.push_back(factor);
    explanation.evidence += (explanation.evidence.empty() ? "" : "; ") + *evidence;
    return true;
  };
  bool explained = false;
  if (spread.sightings >= fewest_sightings) {
    add(Factor::rank, rank_evidence(spread));
    explained = add(Factor::node, node_evidence(history, spread));
    explained = add(Factor::mpi, mpi_evidence(history)) || explained;
  }
  if (spread.sightings > 1 && !explained) add(Factor::program, program_evidence(history, spread));
  if (explanation.factors.empty()) explanation.evidence = why_unclear(spread);
  explanation.conclusion = conclusion_from(explanation.factors);
  return explanation;
}

}  // namespace hangsight
