#include "core/watch/looks.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace hangsight {
namespace {

// A launcher that ends the other ranks after a failure has done so by then.
constexpr Duration clean_up_time = 5s;
constexpr Duration retry_time = 20s;
constexpr Duration time_limit_margin = 30s;

Duration lost_patience(const Scene& scene) {
  return std::min(scene.policy.timeout, scene.watch.slurmd_timeout / 3);
}

// The script of a job with a live step only waits for it, or feeds a pipe such as `srun | tee`.
bool is_eclipsed(const Scene& scene) { return scene.view.lead->script && has_live_step(scene.job); }

bool is_at_standstill(const Scene& scene) {
  return scene.view.still_for(scene.policy.timeout).size() >= scene.view.live.size();
}

bool silence_has_passed(const Scene& scene) {
  const Duration limit = scene.policy.silence_limit;
  return limit > Duration{} && unwritten_for(scene.watch, scene.job, scene.now) >= limit &&
         main_world(scene.job) == scene.ref.world;
}

bool stalls_at_time_limit(const Scene& scene) {
  return time_limit_is_near(scene) && scene.view.stalled_for() >= slack(scene.policy.timeout) &&
         !has_open_incident(scene.world);
}

// Returns true the first time that `condition` holds, and again once it has not.
bool rises(bool condition, bool& held) { return !std::exchange(held, condition) && condition; }

std::optional<Purpose> look_at_ending(Scene& scene) {
  const bool unexplained = scene.view.troubled || !scene.view.lost.empty();
  const bool recorded = has_open_incident(scene.world) && scene.world.incident->finding.failure;
  if (rises(has_settled(scene), scene.world.looked_at_end) && unexplained && !recorded)
    return Purpose::failure;
  return std::nullopt;
}

std::optional<Purpose> look_at_lost_nodes(Scene& scene) {
  const WorldView& view = scene.view;
  const bool all_down = std::ranges::all_of(view.lost, &LostNode::down);
  const bool has_survivors = !view.heard.empty();
  const bool ripe = has_survivors ? view.stalled_for() >= lost_patience(scene) : all_down;
  // Slurm is about to end the job, so backing off would miss it.
  const Instant due = std::min(scene.world.next_look, scene.world.looked + lost_patience(scene));
  return ripe && scene.now >= due ? std::optional(Purpose::stall) : std::nullopt;
}

std::optional<Purpose> look_at_stall(Scene& scene) {
  WorldState& world = scene.world;
  if (scene.view.stalled_for() < scene.policy.timeout) {
    world.backoff = {};
    world.looked_at_standstill = false;
    if (!world.unconfirmed) return std::nullopt;
  }
  if (world.backoff == Duration{} && !world.unconfirmed) world.next_look = scene.now;
  const bool newly_still = !world.unconfirmed && rises(is_at_standstill(scene), world.looked_at_standstill);
  return newly_still || scene.now >= world.next_look ? std::optional(Purpose::stall) : std::nullopt;
}

std::vector<std::string> ways_out(const Scene& scene) {
  // Whatever ended the world has gone with it.
  if (scene.view.ended) return scene.world.ways_out;
  std::set<std::string> all;
  for (const auto& [node, part] : scene.job.parts) all.insert(part.ways_out.begin(), part.ways_out.end());
  return {all.begin(), all.end()};
}

std::vector<std::string> remarks(const JobWatchState& job) {
  std::set<std::string> steps;
  std::size_t sruns = 0;
  for (const auto& [node, part] : job.parts) {
    steps.insert(part.steps.begin(), part.steps.end());
    sruns += static_cast<std::size_t>(part.sruns);
  }
  if (steps.empty() || sruns <= steps.size()) return {};
  return {fmt::format("An srun of this job has not started: it waits for the resources that step {} holds.",
                      fmt::join(steps, ", "))};
}

// The script's node knows the job's output, and may have no rank of this world.
std::vector<std::string> witnesses(const Scene& scene) {
  std::set<std::string> nodes(scene.view.heard.begin(), scene.view.heard.end());
  for (const auto& [id, world] : scene.job.worlds) {
    const auto& [node, part] = *world.parts.begin();
    if (part.script && !is_silent(scene.watch, node, scene.now)) nodes.insert(node);
  }
  return {nodes.begin(), nodes.end()};
}

}  // namespace

Duration slack(Duration timeout) { return std::min<Duration>(timeout / 2, 20s); }

Duration second_look_delay(Duration timeout) { return std::min<Duration>(timeout / 3, 3s); }

bool time_limit_is_near(const Scene& scene) {
  const auto ends = scene.job.facts ? scene.job.facts->ends : std::nullopt;
  return ends && *ends - scene.watch.wall <= std::min(time_limit_margin, scene.policy.timeout);
}

bool has_settled(const Scene& scene) {
  const bool complete =
      scene.view.silent.empty() && std::cmp_greater_equal(scene.view.ranks.size(), scene.view.size);
  return scene.world.ended_since &&
         (complete || scene.now - *scene.world.ended_since >= scene.watch.settling_time);
}

bool needs_job_facts(const Scene& scene) {
  const JobWatchState& job = scene.job;
  const Duration patience = shortest_patience(scene.watch.settings, scene.view.lead->choices);
  // Asking again is for a changed time limit, and must not load slurmctld however many jobs are quiet.
  const bool can_wait = job.facts && scene.view.silent.empty();
  const Duration fair_share = Duration(scene.watch.jobs.size() * (can_wait ? 500 : 5));
  const Duration stale_after = std::max(std::min<Duration>(patience, 10s), fair_share);
  if (job.reading || (job.facts_asked && scene.now - *job.facts_asked < stale_after)) return false;
  const bool of_interest = scene.view.stalled_for() >= slack(patience) && !is_eclipsed(scene);
  return of_interest || !scene.view.silent.empty() ||
         (!job.facts &&
          (scene.view.troubled || unwritten_for(scene.watch, job, scene.now) >= slack(patience)));
}

std::optional<Purpose> take_due_look(Scene& scene) {
  WorldState& world = scene.world;
  if (world.retry > scene.now) return std::nullopt;
  world.retry.reset();
  const bool described = scene.job.facts || scene.job.over;
  if (!described || scene.policy.mode == Mode::off || world.acted || scene.job.acted) return std::nullopt;
  if (scene.view.ended) return look_at_ending(scene);
  if (!scene.view.lost.empty() && !is_eclipsed(scene)) return look_at_lost_nodes(scene);
  if (scene.job.over || scene.view.heard.empty()) return std::nullopt;

  const bool survived = world.troubled_since && scene.now - *world.troubled_since >= clean_up_time;
  if (rises(survived, world.looked_at_trouble)) return Purpose::failure;
  const bool silent = silence_has_passed(scene);
  if (rises(silent, world.looked_at_silence) || (silent && scene.now >= world.next_look))
    return Purpose::silence;
  if (silent || is_eclipsed(scene)) return std::nullopt;
  if (rises(stalls_at_time_limit(scene), world.looked_at_time_limit)) return Purpose::time_limit;
  return look_at_stall(scene);
}

Look plan_look(const Scene& scene, Purpose purpose) {
  const WorldView& view = scene.view;
  Snapshot frame{
      .timeout = purpose == Purpose::time_limit ? slack(scene.policy.timeout) : scene.policy.timeout,
      .quiet = view.quiet.value_or(Duration{}),
      .size = view.size,
      .parallel = view.lead->parallel,
      .launcher = view.lead->program.launcher,
      .lost = view.lost,
      .lost_patience = lost_patience(scene),
      .ways_out = ways_out(scene),
      .remarks = remarks(scene.job)};
  if (purpose == Purpose::silence) frame.silent_for = unwritten_for(scene.watch, scene.job, scene.now);
  for (const std::string& node : view.silent) frame.gaps.push_back({node, {}, "its agent does not answer"});
  // Someone who kills a stalled step leaves ranks that look as if they had been killed one by one.
  const bool was_stalled = has_open_incident(scene.world) && !scene.world.incident->finding.failure;
  return {.ref = scene.ref,
          .purpose = purpose,
          .label = view.lead->label,
          .step = view.lead->step,
          .nodes = witnesses(scene),
          .frame = std::move(frame),
          .unmarked_deaths_count = !(view.ended && was_stalled)};
}

void retry_look(Scene& scene) {
  WorldState& world = scene.world;
  world.unconfirmed.reset();
  world.looked_at_end = world.looked_at_trouble = world.looked_at_standstill = world.looked_at_time_limit =
      false;
  world.retry = world.next_look = scene.now + std::min(scene.policy.timeout, retry_time);
}

void back_off(Scene& scene) {
  const Duration timeout = scene.policy.timeout;
  scene.world.backoff = std::clamp(2 * scene.world.backoff, timeout / 4 + 1ms, 2 * timeout);
  scene.world.next_look = scene.now + scene.world.backoff;
}

}  // namespace hangsight
