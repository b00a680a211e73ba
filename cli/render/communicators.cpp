#include "render/communicators.h"

#include <fmt/format.h>

#include <map>
#include <unordered_map>

namespace hangsight {
namespace {

struct Joined {
  const Membership* object = nullptr;
  RankSet members;
  std::map<std::uint64_t, RankSet> by_collectives;
  bool freed = true;  // by every member
};

std::vector<Joined> join_members(const Snapshot& snapshot) {
  std::vector<Joined> objects;
  std::unordered_map<ObjectId, std::size_t> index;
  for (const Process& process : snapshot.processes) {
    if (!process.mpi) continue;
    for (const Membership& object : process.mpi->objects) {
      if (object.made_by.empty() && object.id != world_object) continue;
      const auto [found, fresh] = index.try_emplace(object.id, objects.size());
      if (fresh) objects.push_back({.object = &object});
      Joined& joined = objects[found->second];
      joined.members.add(process.rank);
      joined.by_collectives[object.collectives].add(process.rank);
      joined.freed = joined.freed && object.freed;
    }
  }
  return objects;
}

std::string collectives_text(const std::map<std::uint64_t, RankSet>& by_count) {
  constexpr std::size_t most_groups = 4;
  if (by_count.size() == 1) return std::to_string(by_count.begin()->first);
  std::vector<std::string> groups;
  for (const auto& [count, ranks] : by_count) {
    if (groups.size() == most_groups) {
      groups.push_back(fmt::format("up to {} by the rest", by_count.rbegin()->first));
      break;
    }
    groups.push_back(fmt::format("{} by {}", count, ranks_text(ranks)));
  }
  return fmt::to_string(fmt::join(groups, "; "));
}

}  // namespace

std::vector<SharedObject> shared_objects(const Snapshot& snapshot, const ObjectLabels& labels) {
  std::vector<SharedObject> objects;
  for (Joined& joined : join_members(snapshot)) {
    std::string origin = joined.object->made_by;
    if (joined.object->parent != unknown_object) origin += " of " + labels.label(joined.object->parent);
    if (joined.freed) origin += ", freed";
    objects.push_back({.label = labels.label(joined.object->id),
                       .origin = std::move(origin),
                       .members = std::move(joined.members),
                       .collectives = collectives_text(joined.by_collectives),
                       .uneven = joined.by_collectives.size() > 1});
  }
  return objects;
}

}  // namespace hangsight
