#include "slurm/requeue.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <thread>

#include "core/host_list.h"
#include "core/text.h"
#include "slurm/commands.h"
#include "slurm/job_record.h"

namespace hangsight::slurm {
namespace {

using Hosts = std::set<std::string>;

constexpr std::chrono::seconds restart_delay = 5s;

struct Node {
  std::uint32_t cpus = 0;
  std::string equipment;  // its features and generic resources
};

using Partition = std::map<std::string, Node>;

Hosts hosts_in(const std::string& list) {
  const auto hosts = expand_hosts(list).value_or(std::vector<std::string>{});
  return {hosts.begin(), hosts.end()};
}

Result<Partition> partition_named(const std::string& name) {
  const auto rows =
      ask_table({"sinfo", "--Node", "--partition=" + name}, spelt("NodeList", "CPUs", "Features", "Gres"));
  if (!rows) return failure(rows.error());
  Partition partition;
  for (const Row& row : *rows) {
    partition[row[0]] = {number_in<std::uint32_t>(row[1]).value_or(0), row[2] + " " + row[3]};
  }
  return partition;
}

// The suspects that the job can spare. If it asks for features, only nodes equipped as its own are known to
// suit it.
Hosts dispensable(const JobRecord& record, const Partition& partition,
                  const std::vector<std::string>& suspects) {
  const Hosts required = hosts_in(record.job.required_nodes);
  const Hosts excluded = hosts_in(record.job.excluded_nodes);
  std::set<std::string> suitable;
  for (const std::string& name :
       record.job.nodes.empty() ? Hosts(suspects.begin(), suspects.end()) : hosts_in(record.job.nodes)) {
    if (partition.contains(name)) suitable.insert(partition.at(name).equipment);
  }

  Partition left;
  std::uint64_t cpus = 0;
  for (const auto& [name, node] : partition) {
    if (excluded.contains(name) || (record.needs_features && !suitable.contains(node.equipment))) continue;
    left.emplace(name, node);
    cpus += node.cpus;
  }
  Hosts spared;
  for (const std::string& suspect : suspects) {
    const auto node = left.find(suspect);
    if (node == left.end() || required.contains(suspect)) continue;
    if (left.size() <= record.node_count || cpus - node->second.cpus < record.job.cpus) continue;
    cpus -= node->second.cpus;
    left.erase(node);
    spared.insert(suspect);
  }
  return spared;
}

// ExcNodeList replaces, so what was there is merged in. Empty if there is nothing to add, or no telling.
std::string new_exclusions(JobRecord record, const std::vector<std::string>& suspects) {
  // A reservation may have no node to spare, whatever its partition has.
  if (suspects.empty() || record.in_reservation || !add_details(record)) return "";
  const auto partition = partition_named(record.job.partition);
  Hosts hosts = partition ? dispensable(record, *partition, suspects) : Hosts{};
  if (hosts.empty()) return "";
  hosts.merge(hosts_in(record.job.excluded_nodes));
  return fold_hosts({hosts.begin(), hosts.end()});
}

// Slurm would wait two minutes, for the old credential to expire. A node takes a new one as soon as it is
// younger than the old one's revocation; and a start time that has passed when the old run is gone is put off
// again.
void prepare_next_run(const JobRecord& record, const std::string& exclusions) {
  std::vector<std::string> update{"scontrol", "update", "JobId=" + record.job.label,
                                  fmt::format("StartTime=now+{}", restart_delay.count())};
  if (!exclusions.empty()) update.push_back("ExcNodeList=" + exclusions);
  // If Slurm refuses, the job still runs again, later or on the same nodes.
  std::ignore = order(std::move(update));
}

Result<> release(const Job& job) {
  Result<> released = order({"scontrol", "release", whole_job(job)});
  for (int retries = 2; !released && retries > 0; --retries) {
    std::this_thread::sleep_for(1s);
    released = order({"scontrol", "release", whole_job(job)});
  }
  if (released) return {};
  return failure(fmt::format("job {} is requeued but held: {}; run `scontrol release {}`", job.label,
                             released.error(), whole_job(job)));
}

// A hold by its user or an admin has another reason.
bool is_held_by_requeue(const JobRecord& record) {
  return record.held && record.reason == "job requeued in held state";
}

}  // namespace

Result<> requeue_job(const Job& job, const std::vector<std::string>& suspects) {
  const auto records = job_records(job.label);
  if (!records) return failure(records.error());
  if (records->empty()) return failure(fmt::format("job {} is not known to Slurm", job.label));
  const JobRecord& leader = records->front();
  const bool begun = leader.job.key.restart != job.key.restart;
  if (begun && (leader.job.key.restart != job.key.restart + 1 || !is_held_by_requeue(leader))) return {};
  // Slurm would requeue a job that has completed, or that its user has just cancelled.
  const bool known_to_have_ended =
      job.state == JobState::ended && (leader.state == "COMPLETED" || leader.state == "FAILED");
  if (!begun && !known_to_have_ended &&
      !(leader.state == "RUNNING" || leader.state == "SUSPENDED" || leader.state == "NODE_FAIL")) {
    return failure(fmt::format("job {} is {}, and is not requeued", job.label, leader.state));
  }

  // Worked out first, to keep the hold short.
  std::vector<std::string> exclusions;
  exclusions.reserve(records->size());
  for (const JobRecord& record : *records) exclusions.push_back(new_exclusions(record, suspects));

  if (!begun) {
    if (auto held = order({"scontrol", "requeuehold", whole_job(job)}); !held) {
      // The order may have got through although its answer did not.
      const auto after = job_records(job.label);
      if (!after || after->empty() || !is_held_by_requeue(after->front())) return held;
    }
  }
  for (std::size_t i = 0; i < records->size(); ++i) prepare_next_run((*records)[i], exclusions[i]);
  // Only backfill starts a heterogeneous job, and only after a change; a start time that passes is none.
  if (records->size() > 1) std::this_thread::sleep_for(restart_delay + 1s);
  return release(job);
}

}  // namespace hangsight::slurm
