#include "agent/worlds.h"

#include <algorithm>

namespace hangsight {
namespace {

// The live processes that only wait for a launcher, or for the ranks of another world.
std::set<const Member*> overseers(const Census& census) {
  std::set<const Member*> above;
  for (const auto& [id, member] : census.members()) {
    const Member* parent = census.parent_of(member);
    if (member.death || parent == nullptr || member.launcher == Launcher::slurm) continue;
    if (member.launcher == Launcher::none && world_of(census, member) == world_of(census, *parent)) continue;
    while (parent != nullptr && !parent->page && above.insert(parent).second)
      parent = census.parent_of(*parent);
  }
  return above;
}

// Whoever uses MPI stands for a rank. Failing that it is the program that the scripts around it have started.
auto standing(const Member& member, const std::set<Pid>& parents) {
  const bool is_leaf = !parents.contains(member.id.pid);
  return std::tuple(member.page.has_value(), !member.death, member.vitals.computes(), is_leaf,
                    member.id.start_ticks);
}

void choose_principals(LocalWorld& world) {
  std::set<Pid> parents;
  for (const Member* member : world.members) {
    if (!member->death) parents.insert(member->parent);
  }
  for (const Member* member : world.members) {
    const Member*& principal = world.principals[rank_of(*member)];
    if (principal == nullptr || standing(*member, parents) > standing(*principal, parents)) {
      principal = member;
    }
  }
}

}  // namespace

const std::string& world_of(const Census& census, const Member& member) {
  return member.placement ? member.placement->world : census.step_of(member).id;
}

Rank rank_of(const Member& member) {
  const auto& page = member.vitals.page();
  if (page && page->rank && (member.placement || page->phase != Phase::initializing)) return *page->rank;
  return member.placement ? member.placement->rank : member.task;
}

std::vector<LocalWorld> worlds_of(const Census& census) {
  std::map<std::string, LocalWorld> worlds;
  for (const auto& [key, watched] : census.steps()) {
    if (watched.step.script && !watched.released) worlds[watched.step.id].step = &watched.step;
  }
  const auto above = overseers(census);
  for (const auto& [id, member] : census.members()) {
    if (member.launcher != Launcher::none || above.contains(&member)) continue;
    LocalWorld& world = worlds[world_of(census, member)];
    world.step = &census.step_of(member);
    if (member.placement) world.placement = &*member.placement;
    world.members.push_back(&member);
  }
  std::vector<LocalWorld> all;
  for (auto& [id, world] : worlds) {
    world.id = id;
    choose_principals(world);
    all.push_back(std::move(world));
  }
  return all;
}

}  // namespace hangsight
