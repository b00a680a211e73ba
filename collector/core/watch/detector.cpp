#include "core/watch/detector.h"

#include <algorithm>

#include "core/host_list.h"
#include "core/watch/incident_life.h"
#include "core/watch/intake.h"

namespace hangsight {
namespace {

void note_since(std::optional<Instant>& since, bool holds, Instant now) {
  since = holds ? std::optional(since.value_or(now)) : std::nullopt;
}

void warn_of_crowding(Scene& scene, Orders& orders) {
  if (scene.world.warned || scene.policy.mode == Mode::off) return;
  for (const auto& [node, part] : scene.world.parts) {
    if (!part.crowding) continue;
    orders.emplace_back(order::WarnOfCrowding{scene.ref.job, part.label, *part.crowding});
    scene.world.warned = true;
    return;
  }
}

bool is_over(const Scene& scene) {
  const bool awaits_facts = scene.view.troubled && !scene.job.facts && !scene.job.over;
  // With no agent to say that the world has ended, Slurm's word must do, once it has said how the nodes are.
  const bool abandoned = scene.view.heard.empty() && scene.job.over && !scene.watch.reading_health;
  return !scene.world.retry && ((has_settled(scene) && !awaits_facts) || abandoned);
}

order::Release release(const Scene& scene) {
  const WorldPulse& lead = *scene.view.lead;
  order::Release release{scene.ref, scene.view.heard};
  if (scene.policy.mode != Mode::off && !(lead.script && scene.job.had_steps)) {
    release.run = Run{scene.ref.job.key(),          scene.ref.world, scene.ref.job.uid,
                      fold_hosts(scene.view.nodes), lead.program,    scene.watch.wall};
  }
  return release;
}

// Starts the next thing that the world needs. Returns false once it can be forgotten.
bool attend(Scene& scene, Orders& orders) {
  WorldState& world = scene.world;
  note_since(world.ended_since, scene.view.ended, scene.now);
  note_since(world.troubled_since, scene.view.troubled, scene.now);
  warn_of_crowding(scene, orders);
  if (needs_job_facts(scene)) {
    scene.job.reading = true;
    scene.job.facts_asked = scene.now;
    orders.emplace_back(order::ReadJob{scene.ref.job, scene.job.label});
  }
  if (world.busy != Busy::no) return true;
  if (!world.unsaved) notice_recovery(scene);
  if (const auto purpose = world.unsaved ? std::nullopt : take_due_look(scene)) {
    world.busy = Busy::looking;
    world.purpose = *purpose;
    world.looked = scene.now;
    orders.emplace_back(plan_look(scene, *purpose));
    return true;
  }
  const bool over = is_over(scene);
  if (over && !world.act_when_saved) close_at_end(scene);
  if (world.unsaved && scene.now >= world.next_save) {
    world.busy = Busy::saving;
    orders.emplace_back(order::Save{scene.ref, *world.incident, world.unsaved_evidence});
  }
  // The script's node holds the path of the output, which the job's other worlds may still need.
  if (!over || world.unsaved || (scene.view.lead->script && scene.job.worlds.size() > 1)) return true;
  orders.emplace_back(release(scene));
  return false;
}

void attend_job(Watch& watch, JobRef key, Instant now, Orders& orders) {
  const auto found = watch.jobs.find(key);
  if (found == watch.jobs.end()) return;
  JobWatchState& job = found->second;
  for (auto world = job.worlds.begin(); world != job.worlds.end();) {
    Scene scene{watch, {key, world->first}, job, world->second, now};
    world = attend(scene, orders) ? std::next(world) : job.worlds.erase(world);
  }
  const auto heard = [&](const auto& part) { return !is_silent(watch, part.first, now); };
  if (job.worlds.empty() && std::ranges::none_of(job.parts, heard)) watch.jobs.erase(found);
}

void ask_after_silent_nodes(Watch& watch, Instant now, Orders& orders) {
  if (watch.reading_health || now < watch.next_health) return;
  order::ReadHealth question;
  for (const auto& [name, node] : watch.nodes) {
    const auto watched = [&](JobRef key) { return watch.jobs.contains(key); };
    if (is_silent(watch, name, now) && std::ranges::any_of(node.jobs, watched))
      question.nodes.push_back(name);
  }
  if (question.nodes.empty()) return;
  watch.reading_health = true;
  watch.next_health = now + std::clamp<Duration>(watch.slurmd_timeout / 30, 1s, 10s);
  orders.emplace_back(std::move(question));
}

struct Handler {
  Watch& watch;
  Instant now;
  Orders orders;

  void operator()(event::Heard& heard) { take_heartbeat(watch, std::move(heard.heartbeat), now); }
  void operator()(event::Disconnected& gone) { watch.nodes[gone.node].connected = false; }
  void operator()(event::Restored& restored) {
    take_open_incident(watch, std::move(restored.incident), now, orders);
  }

  void operator()(event::Tick& tick) {
    watch.wall = tick.wall;
    ask_after_silent_nodes(watch, now, orders);
    for (auto job = watch.jobs.begin(); job != watch.jobs.end();)
      attend_job(watch, (job++)->first, now, orders);
  }

  void operator()(event::JobRead& read) {
    const auto job = watch.jobs.find(read.key);
    if (job == watch.jobs.end()) return;
    job->second.reading = false;
    if (!read.job) return;
    const bool was_over = job->second.over;
    take_job_facts(job->second, read.key, *read.job);
    // A node that Slurm has just set DOWN may be why.
    if (job->second.over && !was_over) watch.next_health = now;
  }

  void operator()(event::HealthRead& read) {
    watch.reading_health = false;
    for (const auto& [node, health] : read.nodes) watch.nodes[node].health = health;
  }

  void operator()(event::Looked& looked) {
    if (looked.verdict) take_job_facts(watch.jobs.at(looked.ref.job), looked.ref.job, looked.verdict->job);
    resume(looked.ref,
           [&](Scene& scene) { looked.verdict ? take_verdict(scene, *looked.verdict) : retry_look(scene); });
  }

  void operator()(event::Saved& saved) {
    resume(saved.ref, [&](Scene& scene) { take_saved(scene, saved.id, orders); });
  }

  void operator()(event::Acted& acted) {
    resume(acted.ref, [&](Scene& scene) { take_acted(scene, acted); });
  }

  // A world that is busy is never forgotten, so the answer always finds it.
  template <class Take>
  void resume(const WorldRef& ref, Take take) {
    JobWatchState& job = watch.jobs.at(ref.job);
    Scene scene{watch, ref, job, job.worlds.at(ref.world), now};
    scene.world.busy = Busy::no;
    take(scene);
    attend_job(watch, ref.job, now, orders);
  }
};

}  // namespace

Orders advance(Watch& watch, Event event, Instant now) {
  Handler handler{watch, now};
  std::visit(handler, event);
  return std::move(handler.orders);
}

}  // namespace hangsight
