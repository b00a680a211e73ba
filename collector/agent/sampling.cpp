// One sample of a job's processes.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "agent/census.h"
#include "os/clocks.h"

namespace hangsight {
namespace {

// Long enough for the page of a dead rank to arrive and be placed by its parent.
constexpr Duration launchers_are_remembered = 30s;

bool is_alive(const ProcessId& id) {
  const auto stat = read_stat(id.pid);
  return stat && stat->start_ticks == id.start_ticks;
}

bool changes(std::uint64_t& held, std::uint64_t now) { return std::exchange(held, now) != now; }

// An MPI program that no launcher which we know has started is still a world apart from the rest of its step.
void place_if_unlaunched(Member& member, const Step& step) {
  const auto& pulse = member.vitals.page();
  if (member.placement || !pulse || pulse->phase == Phase::initializing) return;
  if (pulse->size == 1 && (step.script || step.size > 1)) {
    member.placement =
        Placement{.world = fmt::format("{}/{}-{}", step.id, member.id.pid, member.id.start_ticks), .size = 1};
  } else if (step.script || pulse->size > step.size) {
    member.placement = Placement{.world = step.id + "/mpi"};
  }
}

bool is_of_no_account(const Member& member, WallTime now) {
  if (member.launcher != Launcher::none) return now - member.death->at > launchers_are_remembered;
  return !member.root && !member.page;
}

}  // namespace

// Returns whether the member has written anything.
bool Census::sample_member(Member& member, Duration elapsed, bool follow_writes,
                           std::vector<Member*>& found) {
  const Pid pid = member.id.pid;
  if (member.page && member.vitals.take_page(member.page->pulse()) && member.handle && !follow_writes) {
    member.vitals.skip_proc(elapsed);
    return false;
  }
  const auto stat = read_stat(pid);
  if (!stat || stat->start_ticks != member.id.start_ticks || step_of(member).finished) {
    bury(member);
    return false;
  }
  // A process on its way out has no executable.
  if (const std::string executable = read_executable(pid);
      !executable.empty() && executable != member.executable) {
    identify(member);
  }
  for (const Pid child : read_children(pid)) {
    if (Member* adopted = live(child) == nullptr ? adopt_child(member, child) : nullptr)
      found.push_back(adopted);
  }
  const bool wrote =
      member.vitals.take_proc(*stat, read_io(pid), frozen_steps_.contains(member.step), elapsed);
  if (!stat->running) member.vitals.take_sleeps(read_sleeps(pid), elapsed);
  return (follow_writes && changes(member.output_offsets, output_offsets(pid))) || wrote;
}

void Census::sample(Duration elapsed, bool follow_writes) {
  std::vector<Member*> found;
  for (auto& [id, member] : members_) {
    if (!member.death) found.push_back(&member);
  }
  bool wrote = false;
  frozen_steps_.clear();
  for (auto& [key, watched] : steps_) {
    Step& step = watched.step;
    if (step.finished || step.keeper.pid == 0) continue;
    // A keeper that has died has recorded all that it will, which may not have been read yet.
    step.finished = std::exchange(watched.keeper_gone, !is_alive(step.keeper));
    adopt_strays(key, watched, found);
    if (watched.cgroup && watched.cgroup->frozen()) frozen_steps_.insert(key);
    if (follow_writes) wrote |= changes(watched.keeper_offsets, output_offsets(step.keeper.pid));
  }
  std::optional<bool> ranks_aged;
  bool script_aged = false;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const bool ages = steps_.at(found[i]->step).sampled;
    wrote |= sample_member(*found[i], ages ? elapsed : Duration{}, follow_writes, found);
    const Member& member = *found[i];
    if (member.death) continue;
    const bool aged = ages && !member.vitals.stopped();
    if (member.launcher == Launcher::none && (member.placement || !step_of(member).script))
      ranks_aged = aged || ranks_aged.value_or(false);
    script_aged |= aged;
  }
  // The shell and the launcher run on when all ranks are stopped.
  const bool any_aged = ranks_aged.value_or(script_aged);
  unwritten_ = wrote || !follow_writes ? Duration{} : unwritten_ + (any_aged ? elapsed : Duration{});
  for (auto& [key, watched] : steps_) watched.sampled = true;

  const WallTime now = wall_now();
  std::erase_if(members_,
                [&](const auto& entry) { return entry.second.death && is_of_no_account(entry.second, now); });
  for (auto& [id, member] : members_) place_if_unlaunched(member, step_of(member));
  oom_kills_ = oom_kills();
}

}  // namespace hangsight
