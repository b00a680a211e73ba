// The processes of one job on this node.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "agent/vitals.h"
#include "core/job.h"
#include "node/cgroup.h"
#include "node/launchers.h"
#include "wire/loop.h"

namespace hangsight {

struct Member {
  ProcessId id;
  Pid parent = 0;
  std::string step;  // its key in Census::steps()
  Rank task = 0;     // the number of the task that it descends from
  std::string executable;
  Launcher launcher = Launcher::none;
  bool own_timeout = false;
  std::optional<Placement> placement;  // none in the world of its step
  bool root = false;                   // a task, or what an mpirun started
  std::optional<PageView> page;
  Vitals vitals;
  std::uint64_t output_offsets = 0;
  std::optional<Death> death;
  Descriptor handle;  // tells of a rank's death at once, since the order of deaths is evidence
  Subscription on_death;
};

struct WatchedStep {
  Step step;
  std::set<Rank> adopted;  // tasks
  std::optional<StepCgroup> cgroup;
  std::uint64_t keeper_offsets = 0;
  bool keeper_gone = false;
  bool sampled = false;   // until then it does not age: the time since the last sample was not its own
  bool released = false;  // the server has done with its script
};

class Census {
 public:
  // `on_death` is called when a rank dies between samples.
  Census(Loop& loop, std::function<void()> on_death) : loop_(loop), on_death_(std::move(on_death)) {}

  void update_step(const std::string& key, Step step);

  // Each returns whether the rank is this job's: the first by its ancestors, and the second, for a rank that
  // has died already, by what its page claims.
  bool adopt_rank(Pid pid, const PageView& page);
  bool adopt_dead_rank(Pid pid, const PageView& page);

  // Writes are followed only if a silence limit may apply, since that takes a read of every descriptor.
  void sample(Duration elapsed, bool follow_writes);

  // Forgets the dead for which `gone` holds, and returns the keys of the steps that nothing needs any more.
  std::vector<std::string> forget(const std::function<bool(const Member&)>& gone);

  std::map<std::string, WatchedStep>& steps() { return steps_; }
  const std::map<std::string, WatchedStep>& steps() const { return steps_; }
  const Step& step_of(const Member& member) const { return steps_.at(member.step).step; }
  // The live, and those of the dead that are or started ranks.
  const std::map<ProcessId, Member>& members() const { return members_; }
  const Member* parent_of(const Member& member) const { return latest(member.parent); }
  Duration unwritten() const { return unwritten_; }
  bool had_death_since(WallTime time) const { return last_rank_death_ > time; }

 private:
  const Member* latest(Pid pid) const;
  Member* live(Pid pid);
  Member* adopt_child(const Member& parent, Pid pid);
  Member* adopt_by_ancestors(Pid pid);
  void adopt_strays(const std::string& key, WatchedStep& watched, std::vector<Member*>& found);
  void identify(Member& member);
  void give_page(Member& member, const PageView& page);
  void watch_for_death(Member& member);
  void bury(Member& member);
  bool sample_member(Member& member, Duration elapsed, bool follow_writes, std::vector<Member*>& found);

  Loop& loop_;
  std::function<void()> on_death_;
  std::map<std::string, WatchedStep> steps_;
  std::map<ProcessId, Member> members_;
  std::set<std::string> frozen_steps_;
  Duration unwritten_{};
  WallTime last_rank_death_;
  std::uint64_t oom_kills_ = oom_kills();
};

}  // namespace hangsight
