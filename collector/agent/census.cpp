// Who belongs to the job. sampling.cpp has the rest of the class.
#include "agent/census.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "agent/exit_status.h"
#include "hangsight/abi/handover.h"
#include "os/clocks.h"
#include "os/files.h"

namespace hangsight {
namespace {

// A fork bomb must not take the agent with it.
constexpr std::size_t most_members = 8192;
constexpr std::size_t deepest_ancestry = 64;

bool claims(const PageOrigin& origin, const Step& step) {
  const std::string suffix = "." + (origin.step.empty() ? "batch" : origin.step);
  return origin.job == std::to_string(step.job.number) && step.id.ends_with(suffix);
}

}  // namespace

const Member* Census::latest(Pid pid) const {
  const auto after = members_.lower_bound({pid + 1, 0});
  return after != members_.begin() && std::prev(after)->first.pid == pid ? &std::prev(after)->second
                                                                         : nullptr;
}

Member* Census::live(Pid pid) {
  const Member* member = latest(pid);
  return member != nullptr && !member->death ? &members_.at(member->id) : nullptr;
}

void Census::update_step(const std::string& key, Step step) {
  WatchedStep& watched = steps_[key];
  watched.step = std::move(step);
  for (const Task& task : watched.step.tasks) {
    if (watched.adopted.insert(task.number).second) {
      Member& member =
          members_[task.process] = {.id = task.process, .step = key, .task = task.number, .root = true};
      if (!task.death) identify(member);
    }
    const auto found = members_.find(task.process);
    if (!task.death || found == members_.end()) continue;
    Member& member = found->second;
    if (!member.death) bury(member);
    member.death->at = std::min(member.death->at, task.death->at);
    member.death->status = task.death->status;
  }
}

// Called when a process is first seen, and after each exec.
void Census::identify(Member& member) {
  member.executable = read_executable(member.id.pid);
  member.launcher = launcher_of(member.executable);
  member.own_timeout = has_own_timeout(member.launcher, member.id.pid);
  if (member.launcher != Launcher::none) return;
  if (const Member* parent = parent_of(member)) {
    if (auto placement = placement_under(parent->launcher, parent->id.pid, member.id.pid)) {
      member.placement = std::move(placement);
      member.root = true;
    }
  }
  if (member.page) return;
  // A rank that entered MPI_Init while no agent ran could not hand its page over.
  const auto page = PageView::open(find_memfd(member.id, abi::page_name));
  if (page && page->origin().pid == member.id.pid) give_page(member, *page);
}

Member* Census::adopt_child(const Member& parent, Pid pid) {
  const auto stat = read_stat(pid);
  if (!stat || members_.size() >= most_members) return nullptr;
  const ProcessId id{pid, stat->start_ticks};
  const auto [entry, is_new] = members_.try_emplace(id);
  if (!is_new) return nullptr;
  entry->second = {.id = id,
                   .parent = parent.id.pid,
                   .step = parent.step,
                   .task = parent.task,
                   .placement = parent.placement,
                   .vitals = Vitals::for_child_of(parent.vitals)};
  identify(entry->second);
  return &entry->second;
}

Member* Census::adopt_by_ancestors(Pid pid) {
  std::vector<Pid> unknown;
  Member* member = nullptr;
  while (member == nullptr) {
    const auto stat = read_stat(pid);
    if (!stat || unknown.size() == deepest_ancestry) return nullptr;
    if (const auto found = members_.find({pid, stat->start_ticks}); found != members_.end()) {
      member = &found->second;
    } else {
      unknown.push_back(std::exchange(pid, stat->parent));
    }
  }
  if (read_executable(member->id.pid) != member->executable) identify(*member);
  for (; member != nullptr && !unknown.empty(); unknown.pop_back())
    member = adopt_child(*member, unknown.back());
  return member;
}

void Census::adopt_strays(const std::string& key, WatchedStep& watched, std::vector<Member*>& found) {
  if (watched.step.tasks.empty()) return;
  const Task& first = watched.step.tasks.front();
  if (!watched.cgroup && live(first.process.pid) != nullptr) {
    watched.cgroup =
        StepCgroup::of(read_file(fmt::format("/proc/{}/cgroup", first.process.pid)).value_or(""));
  }
  if (!watched.cgroup) return;
  for (const Pid pid : watched.cgroup->processes()) {
    const auto stat = live(pid) == nullptr ? read_stat(pid) : std::nullopt;
    // The keeper's children are tasks that the plugin has yet to record.
    if (!stat || pid == watched.step.keeper.pid || stat->parent == watched.step.keeper.pid) continue;
    Member* member = adopt_by_ancestors(pid);
    if (member == nullptr) member = adopt_child({.step = key, .task = first.number}, pid);
    if (member != nullptr) found.push_back(member);
  }
}

bool Census::adopt_rank(Pid pid, const PageView& page) {
  Member* member = adopt_by_ancestors(pid);
  if (member != nullptr) give_page(*member, page);
  return member != nullptr;
}

bool Census::adopt_dead_rank(Pid pid, const PageView& page) {
  const PageOrigin origin = page.origin();
  if (const Member* known = latest(pid)) {
    give_page(members_.at(known->id), page);
    return true;
  }
  const Member* parent = latest(origin.parent);
  const auto claimed =
      std::ranges::find_if(steps_, [&](const auto& entry) { return claims(origin, entry.second.step); });
  if ((parent == nullptr && claimed == steps_.end()) || members_.size() >= most_members) return false;

  Member& member = members_[{pid, 0}] = {.id = {pid, 0}, .parent = origin.parent, .death = Death{wall_now()}};
  member.step = parent != nullptr ? parent->step : claimed->first;
  if (parent != nullptr) {
    member.task = parent->task;
    member.placement = parent->placement;
  }
  const auto sibling = std::ranges::find_if(members_, [&](const auto& entry) {
    return entry.second.parent == origin.parent && entry.second.placement;
  });
  if (sibling != members_.end()) member.placement = sibling->second.placement;
  give_page(member, page);
  return true;
}

void Census::give_page(Member& member, const PageView& page) {
  const PageOrigin origin = page.origin();
  member.page = page;
  if (member.executable.empty() || member.launcher != Launcher::none) member.executable = origin.executable;
  member.launcher = Launcher::none;
  member.vitals.take_page(page.pulse());
  const bool under_open_mpi = !origin.pmix_namespace.empty() && !origin.pmix_namespace.starts_with("slurm.");
  if (!member.placement && under_open_mpi) {
    member.placement = Placement{.world = open_mpi_world(origin.pmix_namespace), .launcher = "mpirun"};
  }
  if (!member.death) watch_for_death(member);
}

void Census::watch_for_death(Member& member) {
  if (member.handle) return;
  member.handle = open_process(member.id);
  if (!member.handle) return;
  member.on_death = loop_.on_readable(member.handle.get(), [this, &member] {
    bury(member);
    on_death_();
  });
}

void Census::bury(Member& member) {
  member.death = Death{.at = wall_now()};
  if (member.handle) member.death->status = exit_status_of(member.id, member.handle.get());
  member.death->out_of_memory = oom_kills() != oom_kills_;
  if (member.page) member.vitals.take_page(member.page->pulse());
  if (member.placement) last_rank_death_ = member.death->at;
  member.on_death.reset();
  member.handle = {};
}

std::vector<std::string> Census::forget(const std::function<bool(const Member&)>& gone) {
  std::set<std::string> needed;
  std::erase_if(members_, [&](const auto& entry) { return entry.second.death && gone(entry.second); });
  for (const auto& [id, member] : members_) {
    if (member.launcher == Launcher::none) needed.insert(member.step);
  }
  std::vector<std::string> done;
  for (const auto& [key, watched] : steps_) {
    if (watched.step.finished && !needed.contains(key) && (watched.released || !watched.step.script))
      done.push_back(key);
  }
  for (const std::string& key : done) {
    std::erase_if(members_, [&](const auto& entry) { return entry.second.step == key; });
    steps_.erase(key);
  }
  return done;
}

}  // namespace hangsight
