// Gathers what is known of each recurring fault. In every statement, ?2 is the only user to count, or NULL.
#include <fmt/core.h>

#include <set>

#include "core/text.h"
#include "store/answers/answers.h"
#include "store/answers/factors.h"
#include "store/tallies.h"

namespace hangsight {
namespace {

using Owner = std::optional<std::uint32_t>;

// Ranks and nodes are judged by this many of the latest incidents. The counts are of all.
constexpr int most_sightings = 100;
constexpr std::uint32_t most_faults = 1000;

constexpr std::string_view incidents_of_fault = R"(
    FROM incident INDEXED BY incident_by_fault
    WHERE trigger <> 'manual' AND state <> 'recovered' AND signature = ?1 AND (?2 IS NULL OR uid = ?2))";

double share_of_work(Db& db, const std::string& node) {
  const double here = db.first<double>("SELECT total(runs) FROM node_tally WHERE node = ?", node).value_or(0);
  const double all = db.first<double>("SELECT total(runs) FROM run_tally").value_or(0);
  return all > 0 ? here / all : 1;
}

void read_sightings(Db& db, Owner owner, Fault& fault, FaultHistory& history) {
  Rows rows = db.query(fmt::format(R"(SELECT culprit_ranks, size, nodes, culprit_nodes, id, detected, kind {}
                                      ORDER BY detected DESC LIMIT {})",
                                   incidents_of_fault, most_sightings),
                       fault.signature, owner);
  while (rows.next()) {
    Sighting& sighting = history.latest.emplace_back();
    rows.take_into(sighting.culprits, sighting.size, sighting.nodes, sighting.culprit_nodes);
    if (history.latest.size() == 1) rows.take_into(fault.latest, fault.last_seen, fault.kind);
  }
  history.kind = fault.kind;
  fault.first_seen =
      db.first<WallTime>(fmt::format("SELECT detected {} ORDER BY detected LIMIT 1", incidents_of_fault),
                         fault.signature, owner)
          .value_or(fault.last_seen);
}

void read_counts(Db& db, Owner owner, Fault& fault, FaultHistory& history) {
  std::set<std::uint32_t> users;
  Rows rows = db.query(
      "SELECT incidents, uid, program, mpi FROM fault_tally WHERE signature = ?1 AND (?2 IS NULL OR uid = "
      "?2)",
      fault.signature, owner);
  while (rows.next()) {
    const auto incidents = rows.take<std::int64_t>();
    fault.incidents += incidents;
    users.insert(rows.take<std::uint32_t>());
    history.by_program[rows.take<std::string>()] += incidents;
    history.by_mpi[rows.take<std::string>()].incidents += incidents;
  }
  fault.users = std::ssize(users);
  for (const auto& [program, incidents] : history.by_program) {
    Rows runs = db.query(
        "SELECT mpi, sum(runs) FROM run_tally WHERE program = ?1 AND (?2 IS NULL OR uid = ?2) GROUP BY mpi",
        program, owner);
    while (runs.next()) {
      Exposure& exposure = history.by_mpi[runs.take<std::string>()];
      exposure.runs += runs.take<std::int64_t>();
    }
  }
  if (!history.by_program.empty()) fault.program = commonest(history.by_program).first;
}

std::pair<Fault, std::string> fault_and_conclusion(Db& db, Owner owner, const std::string& signature) {
  Fault fault{.signature = signature};
  FaultHistory history;
  std::map<std::string, double> shares;
  history.share_of_work = [&](const std::string& node) {
    if (!shares.contains(node)) shares[node] = share_of_work(db, node);
    return shares[node];
  };
  read_sightings(db, owner, fault, history);
  read_counts(db, owner, fault, history);
  Explanation explanation = explain_fault(history);
  fault.factors = std::move(explanation.factors);
  fault.evidence = std::move(explanation.evidence);
  return {fault, explanation.conclusion};
}

}  // namespace

Result<FaultList> list_faults(Db& db, const Viewer& viewer, const SignaturesQuestion& question) {
  const Owner owner = confined_to(viewer);
  const std::size_t limit = std::min(question.limit, most_faults);
  std::vector<std::string> signatures = question.signatures;
  if (signatures.empty()) {
    signatures = db.all<std::string>(R"(SELECT signature FROM fault_tally WHERE ?2 IS NULL OR uid = ?2
                                        GROUP BY signature ORDER BY sum(incidents) DESC, signature LIMIT ?1)",
                                     limit + 1, owner);
  }
  FaultList list{.cut = signatures.size() > limit};
  signatures.resize(std::min(signatures.size(), limit));
  for (const std::string& signature : signatures) {
    Fault fault = fault_and_conclusion(db, owner, signature).first;
    if (fault.incidents > 0) list.faults.push_back(std::move(fault));
  }
  return list;
}

std::string recurrence_of(Db& db, const Viewer& viewer, const Incident& incident) {
  const auto [fault, conclusion] = fault_and_conclusion(db, confined_to(viewer), incident.finding.signature);
  const std::int64_t others = fault.incidents - (is_fault(incident) ? 1 : 0);
  if (others <= 0) return "";
  const std::string times = others == 1 ? "once" : grouped(others) + " times";
  const char* when = fault.last_seen <= incident.detected ? "before" : "besides";
  if (conclusion.empty()) return fmt::format("Seen {} {}; what it follows is not yet clear.", times, when);
  return fmt::format("Seen {} {} ({}): {}.", times, when, fault.evidence, conclusion);
}

}  // namespace hangsight
