// Ranks nodes by how unlikely their blame is, had they been as sound as the others.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "store/answers/answers.h"
#include "store/tallies.h"

namespace hangsight {
namespace {

constexpr std::int64_t fewest_incidents = 3;
constexpr double odds_for_suspicion = 20;
// Credited to the other nodes, so that one incident on a spotless cluster is not infinitely surprising.
constexpr double prior_weight = 0.5;

using Nodes = std::map<std::string, NodeRecord>;

// What one incident says against one node: less if a program could as well have caused it, or nodes share it.
const std::string& incident_weight() {
  static const std::string sql = [] {
    std::string kinds = "''";
    for (const std::string_view kind : names(Kind{})) {
      if (machine_may_be_at_fault(*named<Kind>(kind))) kinds += fmt::format(", '{}'", kind);
    }
    return fmt::format("CASE WHEN kind IN ({}) THEN 1.0 ELSE 0.5 END / among", kinds);
  }();
  return sql;
}

// One user's incidents may all be one bug, so each further one counts for less.
double damped(double weight) { return weight <= 1 ? weight : 1 + std::log(weight); }

Nodes count_runs(Db& db, std::int64_t first_day) {
  Nodes nodes;
  Rows rows =
      db.query("SELECT node, sum(runs), sum(blamed) FROM node_tally WHERE day >= ? GROUP BY node", first_day);
  while (rows.next()) {
    NodeRecord record;
    rows.take_into(record.node, record.runs, record.blamed);
    // A world that is still running has its incident, and no run yet.
    record.runs = std::max(record.runs, record.blamed);
    nodes[record.node] = record;
  }
  return nodes;
}

void weigh_blame(Db& db, WallTime since, Nodes& nodes) {
  Rows by_user = db.query(fmt::format(R"(SELECT node, count(*), total({}), max(detected) FROM node_blame
                                         WHERE detected >= ? GROUP BY node, uid)",
                                      incident_weight()),
                          since);
  while (by_user.next()) {
    NodeRecord& record = nodes[by_user.take<std::string>()];
    ++record.users;
    record.plausible += by_user.take<std::int64_t>();
    record.weight += damped(by_user.take<double>());
    record.last = std::max(record.last, by_user.take<std::optional<WallTime>>());
  }
  Rows programs = db.query(
      "SELECT node, count(DISTINCT program) FROM node_blame WHERE detected >= ? GROUP BY node", since);
  while (programs.next()) {
    NodeRecord& record = nodes[programs.take<std::string>()];
    programs.take_into(record.programs);
  }
}

// The log-likelihood ratio of a Poisson count, made negative for a node that does better than expected.
double surprise(double seen, double expected) {
  const double ratio = (seen > 0 ? seen * std::log(seen / expected) : 0) - (seen - expected);
  return seen >= expected ? ratio : -ratio;
}

Standing standing_of(const NodeRecord& record, std::size_t node_count) {
  if (record.score <= 0) return Standing::normal;
  const bool independent = record.plausible >= fewest_incidents && (record.users > 1 || record.programs > 1);
  if (!independent) return Standing::thin;
  // Among many nodes one is always the unluckiest, so the bar rises with their number.
  const double bar = std::log(odds_for_suspicion * static_cast<double>(node_count));
  if (record.score >= bar) return Standing::suspect;
  return record.weight >= 2 * record.expected ? Standing::thin : Standing::normal;
}

}  // namespace

Result<NodeRanking> rank_nodes(Db& db, const Viewer& viewer, const NodesQuestion& question) {
  if (!viewer.admin)
    return failure("the figures of nodes are for admins; 'hangsight list' shows your incidents");
  const std::int64_t first_day = day_of(question.since.value_or(WallTime{}));
  Nodes nodes = count_runs(db, first_day);
  weigh_blame(db, WallTime(std::chrono::days(first_day)), nodes);
  double all_weight = 0;
  std::int64_t all_runs = 0;
  for (const auto& [name, record] : nodes) {
    all_weight += record.weight;
    all_runs += record.runs;
  }
  NodeRanking ranking;
  for (auto& [name, record] : nodes) {
    if (record.blamed == 0) continue;
    const double rate_elsewhere =
        (all_weight - record.weight + prior_weight) / static_cast<double>(all_runs - record.runs + 1);
    record.expected = rate_elsewhere * static_cast<double>(record.runs);
    record.score = surprise(record.weight, record.expected);
    record.standing = standing_of(record, nodes.size());
    ranking.nodes.push_back(record);
  }
  // Blame from several users outranks any that one user's one program has brought.
  const auto order = [](const NodeRecord& record) {
    const bool corroborated = record.score > 0 && (record.users > 1 || record.programs > 1) &&
                              record.plausible >= fewest_incidents && record.standing != Standing::normal;
    return std::tuple(record.standing == Standing::suspect, corroborated, record.plausible > 0, record.score);
  };
  std::ranges::stable_sort(ranking.nodes, std::greater{}, order);
  return ranking;
}

}  // namespace hangsight
