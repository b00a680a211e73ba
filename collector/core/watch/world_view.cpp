#include "core/watch/world_view.h"

#include <algorithm>

#include "core/host_list.h"

namespace hangsight {
namespace {

bool is_live(const WorldState& world) {
  return std::ranges::any_of(world.parts, [](const auto& part) { return !part.second.ended; });
}

bool is_script(const WorldState& world) { return world.parts.begin()->second.script; }

void add_heard(WorldView& view, const WorldPulse& part) {
  view.live.add(part.live);
  view.probed += part.probed;
  view.computes |= part.computes && !part.ended;
  view.progressed |= part.progressed;
  if (part.quiet) view.quiet = std::min(view.quiet.value_or(*part.quiet), *part.quiet);
  for (const Lull& lull : part.lulls) {
    view.lulls.push_back(&lull);
    if (lull.in_mpi) view.longest_wait = std::max(view.longest_wait, lull.length);
  }
}

bool leads(const WorldPulse& part, const WorldPulse* lead) {
  return lead == nullptr ||
         (!part.ranks.empty() && (lead->ranks.empty() || part.ranks.first() < lead->ranks.first()));
}

}  // namespace

bool is_silent(const Watch& watch, const std::string& node, Instant now) {
  const auto found = watch.nodes.find(node);
  if (found == watch.nodes.end() || !found->second.connected) return true;
  const NodeState& state = found->second;
  return !state.jobs.empty() && now - state.heard > 3 * state.interval + 3s;
}

RankSet WorldView::still_for(Duration length) const {
  RankSet still;
  for (const Lull* lull : lulls) {
    if (lull->length >= length) still.add(lull->ranks);
  }
  return still;
}

WorldView view_of(const Watch& watch, const WorldState& world, Instant now) {
  WorldView view;
  bool live_where_heard = false;
  for (const auto& [node, part] : world.parts) {
    if (leads(part, view.lead)) view.lead = &part;
    view.size = std::max(view.size, part.size);
    view.ranks.add(part.ranks);
    view.nodes.push_back(node);
    view.troubled |= part.troubled;
    if (!is_silent(watch, node, now)) {
      view.heard.push_back(node);
      live_where_heard |= !part.ended;
      add_heard(view, part);
    } else if (!part.ended) {
      view.silent.push_back(node);
      const NodeHealth health = watch.nodes.at(node).health;
      if (health != NodeHealth::responding)
        view.lost.push_back({node, part.ranks, health == NodeHealth::down});
    }
  }
  view.ended = !live_where_heard && (!view.heard.empty() || view.silent.empty());
  return view;
}

Policy policy_of(const Watch& watch, const JobWatchState& job, const WorldView& view) {
  return policy_for(watch.settings, job.facts.value_or(Job{}), view.lead->choices);
}

bool has_live_step(const JobWatchState& job) {
  return std::ranges::any_of(
      job.worlds, [](const auto& world) { return !is_script(world.second) && is_live(world.second); });
}

const std::string& main_world(const JobWatchState& job) {
  const auto standing = [](const auto& entry) {
    const WorldState& world = entry.second;
    return std::tuple(is_live(world), !is_script(world), has_open_incident(world),
                      world.parts.begin()->second.size);
  };
  return std::ranges::max_element(job.worlds, {}, standing)->first;
}

Duration unwritten_for(const Watch& watch, const JobWatchState& job, Instant now) {
  if (job.parts.empty()) return {};
  Duration unwritten = Duration::max();
  for (const auto& [node, part] : job.parts) {
    unwritten = std::min(unwritten, is_silent(watch, node, now) ? Duration{} : part.unwritten);
  }
  if (unwritten == Duration{} || !job.facts) return unwritten;
  const auto nodes = expand_hosts(job.facts->nodes);
  const auto unheard = [&](const std::string& node) { return is_silent(watch, node, now); };
  return nodes && std::ranges::none_of(*nodes, unheard) ? unwritten : Duration{};
}

}  // namespace hangsight
