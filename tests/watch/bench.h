// The detector with everything around it simulated: one job of two ranks on n1 and n2, Slurm and the store.
#pragma once

#include <algorithm>
#include <deque>
#include <utility>

#include "core/watch/detector.h"

namespace hangsight {

inline Finding finding_of(Kind kind, Certainty certainty) {
  return {.kind = kind,
          .certainty = certainty,
          .culprits = {1},
          .culprit_nodes = {"n2"},
          .waiting = {0},
          .signature = "0123abcd"};
}

struct Bench {
  static constexpr Duration beat = 10s;

  // The job.
  Job job{.key = {7, 0}, .label = "7", .uid = 1000, .nodes = "n[1-2]", .cpus = 2, .may_requeue = true};
  Choices choices;
  bool stalled = false;
  bool stopped = false;
  bool computes = false;  // outside MPI, when stalled
  std::int32_t probed = 1;
  bool writes = true;
  bool script_busy = false;
  std::vector<WorldPulse> other_worlds;  // on n1
  bool ended = false;
  bool troubled = false;
  std::uint64_t progress = 0;
  Duration age{};
  Duration unwritten{};
  bool seen_progress = false;
  Finding when_stalled = finding_of(Kind::deadlock, Certainty::confirmed);

  // What surrounds it.
  std::set<std::string> reporting{"n1", "n2"};
  NodeHealth health = NodeHealth::responding;
  bool store_works = true;
  bool looks_work = true;
  std::map<std::string, Incident> stored;

  // What was ordered.
  std::vector<Look> looks;
  std::vector<order::Act> acts;
  std::vector<Incident> told;
  std::vector<order::Release> releases;
  int warnings = 0;
  int acts_before_commit = 0;
  std::optional<Crowding> crowding;

  Watch watch;
  Instant now;
  std::deque<Order> orders;

  void feed(Event event) {
    for (Order& order : advance(watch, std::move(event), now)) orders.push_back(std::move(order));
  }

  WallTime wall() const { return WallTime(now.time_since_epoch()); }

  Heartbeat heartbeat(const std::string& node) const {
    const Rank rank = node == "n1" ? 0 : 1;
    WorldPulse world{
        .id = "7.0", .label = "7", .step = "7.0", .choices = choices, .size = 2, .ranks = {rank}};
    world.progressed = seen_progress;
    world.computes = computes;
    world.probed = probed;
    world.crowding = crowding;
    world.troubled = troubled;
    world.ended = ended;
    if (!ended) world.live = {rank};
    if (!ended && !stopped) world.quiet = age;
    if (!ended && stalled) world.lulls = {{{rank}, age, !stopped && !computes, !seen_progress}};
    Heartbeat beat_of_node{.node = node, .interval = beat};
    if (!releases.empty()) return beat_of_node;
    beat_of_node.jobs = {
        {.key = {7, 0, 1000}, .unwritten = unwritten, .script_busy = script_busy, .worlds = {world}}};
    if (node == "n1") std::ranges::copy(other_worlds, std::back_inserter(beat_of_node.jobs[0].worlds));
    return beat_of_node;
  }

  void live_one_beat() {
    now += beat;
    if (stopped || ended) return;
    progress += stalled ? 0 : 1;
    seen_progress |= !stalled;
    age = stalled ? age + beat : Duration{};
    unwritten = writes ? Duration{} : unwritten + beat;
  }

  void pass(Duration time) {
    for (const Instant end = now + time; now < end;) {
      live_one_beat();
      for (const std::string& node : reporting) feed(event::Heard{heartbeat(node)});
      feed(event::Tick{wall()});
      while (!orders.empty()) obey_next();
    }
  }

  void obey_next() {
    const Order order = std::move(orders.front());
    orders.pop_front();
    std::visit([this](const auto& given) { obey(given); }, order);
  }

  void restart_server() {
    watch = {.settings = watch.settings};
    orders.clear();
    feed(event::Tick{wall()});
    for (const auto& [key, incident] : stored) {
      if (incident.state == IncidentState::open) feed(event::Restored{incident});
    }
  }

  void restart_agents() {
    age = unwritten = {};
    seen_progress = false;
  }

  const Incident& only() const {
    if (stored.size() != 1) throw std::logic_error(std::to_string(stored.size()) + " incidents, not one");
    return stored.begin()->second;
  }

  Finding diagnosis(const Look& look) const {
    if (troubled && job.state == JobState::ended)
      return {.kind = Kind::crash, .certainty = Certainty::confirmed, .failure = true};
    if (!look.frame.lost.empty()) return finding_of(Kind::node_lost, Certainty::confirmed);
    if (!stalled || ended || age < look.frame.timeout)
      return look.frame.silent_for ? Finding{.kind = Kind::silent} : Finding{};
    Finding finding = when_stalled;
    if (!look.frame.gaps.empty()) finding.certainty = Certainty::suspected;
    return finding;
  }

  void obey(const Look& look) {
    looks.push_back(look);
    if (!looks_work) return feed(event::Looked{look.ref, failure("slurmctld is down")});
    Snapshot evidence = look.frame;
    evidence.processes = {{.mpi = MpiState{.progress = progress}}};
    Verdict verdict{job, diagnosis(look), std::make_shared<const Snapshot>(evidence)};
    for (const auto& [key, incident] : stored) verdict.earlier.push_back(incident);
    feed(event::Looked{look.ref, verdict});
  }

  void obey(const order::Save& save) {
    if (!store_works) return feed(event::Saved{save.ref, failure("the disk is full")});
    stored[save.incident.key] = save.incident;
    feed(event::Saved{save.ref, IncidentId{1}});
  }

  void obey(const order::Act& act) {
    const Action intended = act.incident.intended;
    if (act.resuming) {
      const bool was_done = job.state == JobState::ended_by_slurm;
      return feed(event::Acted{act.ref, was_done ? intended : Action::none});
    }
    if (job.state != JobState::running) return feed(event::Acted{act.ref, Action::none, "it no longer runs"});
    carry_out(act);
    feed(event::Acted{act.ref, intended});
  }

  void carry_out(const order::Act& act) {
    const auto committed = stored.find(act.incident.key);
    if (committed == stored.end() || committed->second.intended != act.incident.intended)
      ++acts_before_commit;
    acts.push_back(act);
    ended = troubled = true;
    if (act.incident.intended != Action::cancel_step) job.state = JobState::ended_by_slurm;
  }

  void obey(const order::ReadJob& read) { feed(event::JobRead{read.key, job}); }

  void obey(const order::ReadHealth& read) {
    event::HealthRead answer;
    for (const std::string& node : read.nodes) answer.nodes[node] = health;
    feed(answer);
  }

  void obey(const order::Tell& tell) { told.push_back(tell.incident); }
  void obey(const order::WarnOfCrowding&) { ++warnings; }
  void obey(const order::Release& release) { releases.push_back(release); }
};

}  // namespace hangsight
