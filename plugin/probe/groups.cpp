#include "groups.h"

#include <algorithm>

#include "mpi_library.h"
#include "tables.h"

namespace hangsight::probe {
namespace {

using Ranks = decltype(abi::Group::world_ranks);

constinit Word world_session = 0;

// A group that the probe asked for, and frees.
class OwnedGroup {
 public:
  OwnedGroup(const OwnedGroup&) = delete;
  OwnedGroup& operator=(const OwnedGroup&) = delete;
  ~OwnedGroup() {
    if (handle_ != 0) ask<abi::calls.find("Group_free")>(&handle_);
  }

  static OwnedGroup local(Word communicator) {
    Word handle = 0;
    return OwnedGroup(ask<abi::calls.find("Comm_group")>(communicator, &handle) ? handle : 0);
  }
  static OwnedGroup remote(Word communicator) {
    Word handle = 0;
    return OwnedGroup(ask<abi::calls.find("Comm_remote_group")>(communicator, &handle) ? handle : 0);
  }
  static OwnedGroup world() {
    if (world_session == 0) return local(mpi.world);
    Word handle = 0;
    const bool found = ask<abi::calls.find("Group_from_session_pset")>(world_session, "mpi://WORLD", &handle);
    return OwnedGroup(found ? handle : 0);
  }

  Word get() const { return handle_; }

 private:
  explicit OwnedGroup(Word handle) : handle_(handle) {}

  Word handle_;
};

// The world ranks of `count` evenly spaced members, the first among them.
bool sample_members(Word group, std::int32_t size, std::int32_t count, Ranks& world_ranks) {
  Ranks members;
  for (std::int32_t i = 0; i < count; ++i)
    members[i] = static_cast<std::int32_t>(std::int64_t{i} * size / count);
  const OwnedGroup world = OwnedGroup::world();
  return count > 0 && world.get() != 0 &&
         ask("PMPI_Group_translate_ranks", group, count, members.data(), world.get(), world_ranks.data());
}

GroupSummary summarise(const OwnedGroup& group, std::int32_t samples) {
  GroupSummary summary;
  if (group.get() == 0 || !ask("PMPI_Group_size", group.get(), &summary.size)) return summary;
  ask("PMPI_Group_rank", group.get(), &summary.rank);
  Ranks world_ranks;
  const std::int32_t count = std::min({samples, summary.size, static_cast<std::int32_t>(world_ranks.size())});
  if (!sample_members(group.get(), summary.size, count, world_ranks)) return summary;
  summary.leader = world_ranks[0];
  summary.hash = mixed(0, summary.size);
  for (std::int32_t i = 0; i < count; ++i) summary.hash = mixed(summary.hash, world_ranks[i]);
  return summary;
}

abi::Group& row_of(std::uint32_t serial) { return page->groups[serial % page->groups.size()]; }

}  // namespace

void take_world_from(Word session) { world_session = session; }

GroupSummary summarise_local_group(Word communicator, std::int32_t samples) {
  return summarise(OwnedGroup::local(communicator), samples);
}

GroupSummary summarise_remote_group(Word communicator, std::int32_t samples) {
  return summarise(OwnedGroup::remote(communicator), samples);
}

GroupSummary summarise_world() { return summarise(OwnedGroup::world(), 0); }

void remember_group(Word group) {
  const TableLock lock;
  auto& groups = tables->groups;
  if (const Slot known = groups.find(group)) {
    groups[known] = {.handles = groups[known].handles + 1};
  } else if (const Slot slot = groups.insert(group)) {
    groups[slot] = {.handles = 1};
  }
}

void forget_group(Word group) {
  const TableLock lock;
  const Slot slot = tables->groups.find(group);
  if (slot != 0 && --tables->groups[slot].handles == 0) tables->groups.erase(slot);
}

std::uint32_t publish_group(Word group) {
  Slot slot = 0;
  {
    const TableLock lock;
    slot = tables->groups.find(group);
    if (slot == 0) return 0;
    const std::uint32_t serial = tables->groups[slot].serial;
    if (serial != 0 && row_of(serial).serial == serial) return serial;
  }
  abi::Group members{};
  std::int32_t size = 0;
  if (!ask("PMPI_Group_size", group, &size) || size > static_cast<std::int32_t>(members.world_ranks.size()) ||
      !sample_members(group, size, size, members.world_ranks)) {
    return 0;
  }
  const TableLock lock;
  members.size = size;
  members.serial = tables->groups[slot].serial = ++tables->group_serial;
  row_of(members.serial) = members;
  return members.serial;
}

}  // namespace hangsight::probe
