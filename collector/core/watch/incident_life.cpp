#include "core/watch/incident_life.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/host_list.h"
#include "core/watch/decision.h"

namespace hangsight {
namespace {

constexpr Duration save_retry = 3s;

double core_hours(const Job& job, WallTime::duration time) {
  return std::max(0.0, job.cpus * std::chrono::duration<double, std::ratio<3600>>(time).count());
}

void finish(Scene& scene, IncidentState state) {
  Incident& incident = *scene.world.incident;
  incident.state = state;
  incident.ended = scene.watch.wall;
  const auto stalled = scene.watch.wall - incident.detected + incident.quiet;
  incident.core_hours_lost = state == IncidentState::recovered ? 0 : core_hours(incident.job, stalled);
  scene.world.unsaved = true;
}

Impression impression_of(const Verdict& verdict) {
  Impression impression{verdict.finding.kind, verdict.finding.culprits};
  for (const Process& process : verdict.evidence->processes)
    impression.progress += process.mpi ? process.mpi->progress : 0;
  return impression;
}

// Whether the verdict, if a second look agrees, is ground for acting.
bool calls_for_action(const Scene& scene, const Verdict& verdict) {
  const Finding& finding = verdict.finding;
  if (scene.view.ended || scene.job.over || scene.world.purpose == Purpose::time_limit) return false;
  return finding.certainty == Certainty::confirmed && (!finding.failure || !finding.waiting.empty());
}

bool is_recorded(const Scene& scene, const Verdict& verdict) {
  return std::ranges::any_of(verdict.earlier, [&](const Incident& before) {
    if (!scene.ref.job.is_run_of(before.job) || before.trigger == Trigger::manual) return false;
    if (before.world == scene.ref.world) return before.state == IncidentState::closed;
    // The script is lost with its node, which one of its steps has told of already.
    return scene.view.lead->script && verdict.finding.kind == Kind::node_lost &&
           before.finding.kind == Kind::node_lost;
  });
}

bool others_work(const Scene& scene) {
  if (scene.view.lead->script) return false;
  const auto busy = [](const auto& part) { return part.second.script_busy; };
  const auto other_step = [&](const auto& entry) {
    const auto live = [](const auto& part) { return !part.second.ended && !part.second.script; };
    const WorldState& other = entry.second;
    const bool hung =
        other.unconfirmed || (has_open_incident(other) && other.incident->intended != Action::none);
    return entry.first != scene.ref.world && !hung && std::ranges::any_of(other.parts, live);
  };
  return std::ranges::any_of(scene.job.parts, busy) || std::ranges::any_of(scene.job.worlds, other_step);
}

// Why no job may be acted on just now, if so.
std::optional<std::string> restraint(Watch& watch, Instant now) {
  if (watch.paused) return "an admin has paused actions";
  const auto& brake = watch.settings.brake;
  while (!watch.actions.empty() && (!brake || now - watch.actions.front() >= brake->period))
    watch.actions.pop_front();
  if (!brake || watch.actions.size() < brake->actions) return std::nullopt;
  return fmt::format("the brake is on after {} actions within {}", watch.actions.size(),
                     clock_text(brake->period));
}

void resolve(Scene& scene, const Verdict& verdict, Incident& incident) {
  Circumstances circumstances{scene.policy.mode, scene.watch.settings.max_requeues, others_work(scene),
                              verdict.earlier};
  incident.job.no_kill = scene.view.lead->choices.no_kill.value_or(false);
  Decision decision = decide(incident, circumstances);
  if (const auto why = restraint(scene.watch, scene.now); why && decision.action != Action::none) {
    incident.would_have = std::exchange(decision, {Action::none, *why}).action;
  } else if (scene.policy.mode == Mode::report) {
    circumstances.mode = Mode::automatic;
    incident.would_have = decide(incident, circumstances).action;
  }
  incident.intended = decision.action;
  incident.reason = decision.reason;
  if (decision.action != Action::none) scene.watch.actions.push_back(scene.now);
}

Trigger trigger_of(Purpose purpose, const Finding& finding) {
  if (finding.failure) return Trigger::failure;
  if (purpose == Purpose::silence) return Trigger::silence;
  return purpose == Purpose::time_limit ? Trigger::time_limit : Trigger::stall;
}

auto gist(const Incident& incident) {
  const Finding& finding = incident.finding;
  return std::tie(finding.kind, finding.certainty, finding.culprits, incident.trigger, incident.would_have);
}

Incident filled(Incident incident, const Verdict& verdict) {
  incident.job = verdict.job;
  incident.finding = verdict.finding;
  incident.quiet = verdict.evidence->silent_for.value_or(incident.quiet);
  const auto& processes = verdict.evidence->processes;
  const auto same = std::ranges::find(processes, incident.program.executable, &Process::executable);
  if (same != processes.end()) incident.program.build_id = same->build_id;
  return incident;
}

void record(Scene& scene, const Verdict& verdict, bool act) {
  WorldState& world = scene.world;
  Incident incident = filled(blank_incident(scene, trigger_of(world.purpose, verdict.finding)), verdict);
  incident.core_hours_lost = core_hours(incident.job, incident.quiet);
  if (world.purpose == Purpose::time_limit) incident.finding.certainty = Certainty::suspected;
  if (act) resolve(scene, verdict, incident);
  world.incident_seen = world.looked;
  const bool is_news = !has_open_incident(scene.world) || gist(*world.incident) != gist(incident);
  if (!is_news && incident.intended == Action::none) return;
  if (has_open_incident(scene.world)) {
    incident.id = world.incident->id;
    incident.key = world.incident->key;
    incident.quiet = world.incident->quiet;
    incident.detected = world.incident->detected;
  }
  world.act_when_saved = incident.intended != Action::none;
  world.untold |= is_news && !world.act_when_saved;
  world.incident = std::move(incident);
  world.unsaved_evidence = verdict.evidence;
  world.unsaved = true;
}

}  // namespace

Incident blank_incident(const Scene& scene, Trigger trigger) {
  const WorldRef& ref = scene.ref;
  const WallTime wall = scene.watch.wall;
  return {.key = fmt::format("{}/{}/{}/{}/{}", ref.job.number, ref.job.restart, ref.world, name_of(trigger),
                             wall.time_since_epoch().count()),
          .world = ref.world,
          .size = scene.view.size,
          .nodes = fold_hosts(scene.view.nodes),
          .program = scene.view.lead->program,
          .trigger = trigger,
          .detected = wall,
          .quiet = scene.view.stalled_for()};
}

Incident manual_incident(Incident blank, const Verdict& verdict) {
  Incident incident = filled(std::move(blank), verdict);
  incident.finding.certainty = Certainty::suspected;
  incident.state = IncidentState::closed;
  incident.ended = incident.detected;
  return incident;
}

void take_verdict(Scene& scene, const Verdict& verdict) {
  WorldState& world = scene.world;
  const Finding& finding = verdict.finding;
  const auto first_look = std::exchange(world.unconfirmed, std::nullopt);
  const bool over = scene.view.ended || scene.job.over;
  const bool stall_is_moot = over && !finding.failure && finding.kind != Kind::node_lost;
  const bool silence_is_broken =
      world.purpose == Purpose::silence &&
      unwritten_for(scene.watch, scene.job, scene.now) < scene.policy.silence_limit;
  const bool was_given_more_time = world.purpose == Purpose::time_limit && !time_limit_is_near(scene);
  back_off(scene);
  if (finding.kind == Kind::none || verdict.job.state == JobState::suspended ||
      scene.policy.mode == Mode::off || stall_is_moot || silence_is_broken || was_given_more_time ||
      is_recorded(scene, verdict)) {
    return;
  }
  if (world.purpose == Purpose::silence || !calls_for_action(scene, verdict)) {
    record(scene, verdict, world.purpose == Purpose::silence && !over);
  } else if (const Impression impression = impression_of(verdict); impression == first_look) {
    record(scene, verdict, true);
  } else {
    world.unconfirmed = impression;
    world.next_look = scene.now + second_look_delay(scene.policy.timeout);
  }
}

void take_saved(Scene& scene, const Result<IncidentId>& id, Orders& orders) {
  WorldState& world = scene.world;
  Incident& incident = *world.incident;
  const bool act = std::exchange(world.act_when_saved, false);
  if (!id) {
    world.next_save = scene.now + save_retry;
    // By the time that it is saved the evidence will be old, so acting takes new looks.
    if (act) {
      incident.intended = Action::none;
      if (!scene.watch.actions.empty()) scene.watch.actions.pop_back();
    }
    return;
  }
  incident.id = *id;
  world.unsaved = false;
  world.unsaved_evidence.reset();
  if (std::exchange(world.untold, false)) orders.emplace_back(order::Tell{incident});
  if (!act) return;
  world.busy = Busy::acting;
  orders.emplace_back(order::Act{scene.ref, incident, scene.view.lead->step, scene.view.heard});
}

void take_acted(Scene& scene, const event::Acted& acted) {
  Incident& incident = *scene.world.incident;
  if (!acted.reason.empty()) incident.reason = acted.reason;
  if (acted.done == Action::none) {
    scene.world.unsaved = !acted.reason.empty();
    if (scene.world.unsaved) incident.intended = Action::none;
    return;
  }
  incident.action = acted.done;
  incident.would_have = Action::none;
  if (incident.job.ends && acted.done != Action::cancel_step) {
    incident.core_hours_saved = core_hours(incident.job, *incident.job.ends - scene.watch.wall);
  }
  (acted.done == Action::cancel_step ? scene.world.acted : scene.job.acted) = true;
  scene.world.untold = true;
  finish(scene, IncidentState::closed);
}

void notice_recovery(Scene& scene) {
  if (!has_open_incident(scene.world) || !scene.view.quiet || !scene.view.progressed ||
      !scene.view.silent.empty())
    return;
  const Incident& incident = *scene.world.incident;
  const RankSet& waiting = incident.finding.waiting;
  if (incident.finding.failure || scene.view.troubled || scene.job.over) return;
  // An age that is below this has started again since the look. Ages also stand still in a suspended job.
  const Duration renewed =
      std::min({scene.now - scene.world.incident_seen, incident.quiet, slack(scene.policy.timeout)});
  bool recovered = *scene.view.quiet < renewed;
  if (incident.trigger == Trigger::silence) {
    recovered = unwritten_for(scene.watch, scene.job, scene.now) < renewed;
  } else if (!waiting.empty()) {
    recovered =
        scene.view.live.overlaps(waiting) && std::ranges::none_of(scene.view.lulls, [&](const Lull* lull) {
          return (lull->length >= renewed || lull->from_the_start) && lull->ranks.overlaps(waiting);
        });
  }
  if (recovered) finish(scene, IncidentState::recovered);
}

void close_at_end(Scene& scene) {
  if (!has_open_incident(scene.world)) return;
  Incident& incident = *scene.world.incident;
  // Only a server that died while it ended a step leaves this intent behind.
  if (incident.intended == Action::cancel_step) incident.action = Action::cancel_step;
  const bool ended_well = scene.view.ended && !scene.view.troubled && scene.view.silent.empty() &&
                          scene.view.lead->finished_well && incident.action == Action::none;
  finish(scene, ended_well && !incident.finding.failure ? IncidentState::recovered : IncidentState::closed);
}

}  // namespace hangsight
