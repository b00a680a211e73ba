#include "agent/pulse.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "core/text.h"

namespace hangsight {
namespace {

// An mpirun may still be starting the ranks of a world whose first ones have ended.
constexpr Duration launch_time = 1s;

bool died_badly(const Member& member) {
  if (!member.death) return false;
  constexpr std::array fatal{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGKILL, SIGSYS, SIGTRAP};
  const auto& status = member.death->status;
  if (status && WIFSIGNALED(*status) && std::ranges::count(fatal, WTERMSIG(*status)) > 0) return true;
  const auto& page = member.vitals.page();
  return page && (page->failing || !(page->called_exit || page->phase == Phase::finalized));
}

bool died_well(const Member& member) {
  const auto& page = member.vitals.page();
  return member.death && (page ? page->phase == Phase::finalized : member.death->status == 0);
}

bool has_ended(const LocalWorld& world, WallTime now) {
  if (world.placement == nullptr) return world.step->finished;
  return std::ranges::all_of(world.members, [&](const Member* member) {
    return member->death && (world.step->finished || now - member->death->at >= launch_time);
  });
}

std::vector<Lull> lulls_of(const LocalWorld& world) {
  std::map<std::tuple<Duration, bool, bool>, RankSet> groups;
  for (const auto& [rank, member] : world.principals) {
    const Vitals& vitals = member->vitals;
    const Duration length = member->page ? vitals.mpi_quiet() : vitals.io_quiet();
    const bool from_the_start = !(member->page ? vitals.seen_mpi_progress() : vitals.seen_io());
    if (!member->death && (length > Duration{} || from_the_start))
      groups[{length, vitals.in_mpi(), from_the_start}].add(rank);
  }
  std::vector<Lull> lulls;
  lulls.reserve(groups.size());
  for (auto& [kind, ranks] : groups)
    lulls.push_back({std::move(ranks), get<0>(kind), get<1>(kind), get<2>(kind)});
  return lulls;
}

void add_principal(WorldPulse& pulse, Rank rank, const Member& member) {
  pulse.ranks.add(rank);
  if (!member.death) pulse.live.add(rank);
  if (pulse.program.executable.empty()) pulse.program.executable = member.executable;
  pulse.finished_well &= died_well(member);
  const auto& page = member.vitals.page();
  if (!page) return;
  ++pulse.probed;
  if (pulse.program.mpi.empty()) pulse.program.mpi = member.page->origin().library;
  pulse.size = std::max(pulse.size, page->size.value_or(0));
  const auto& limit = page->communicator_limit;
  if (limit && !member.death && page->live_communicators * 5 >= *limit * 4) {
    pulse.crowding = Crowding{rank, page->live_communicators, *limit};
  }
}

WorldPulse pulse_of(const LocalWorld& world, WallTime now) {
  const Step& step = *world.step;
  const Placement* placement = world.placement;
  const bool is_step = placement == nullptr && !step.script;
  WorldPulse pulse{.id = world.id,
                   .label = step.label,
                   .step = is_step ? step.id : "",
                   .script = placement == nullptr && step.script,
                   .parallel = is_step || placement != nullptr,
                   .choices = step.choices,
                   .program = {.launcher = placement != nullptr ? placement->launcher
                                           : is_step            ? "srun"
                                                                : ""},
                   .size = placement != nullptr ? placement->size : step.size,
                   .lulls = lulls_of(world),
                   .finished_well = true,
                   .ended = has_ended(world, now)};
  for (const auto& [rank, member] : world.principals) add_principal(pulse, rank, *member);
  for (const Member* member : world.members) {
    const Vitals& vitals = member->vitals;
    pulse.computes |= !member->death && vitals.computes();
    pulse.troubled |= died_badly(*member);
    pulse.progressed |= vitals.seen_mpi_progress() || vitals.seen_io();
    if (!member->death && !vitals.stopped())
      pulse.quiet = std::min(pulse.quiet.value_or(Duration::max()), vitals.quiet());
  }
  return pulse;
}

std::set<std::string> ways_out(const Census& census, const std::vector<LocalWorld>& worlds) {
  std::set<const Member*> above;
  const auto add_ancestors = [&](const Member& member) {
    const Member* parent = census.parent_of(member);
    while (parent != nullptr && above.insert(parent).second) parent = census.parent_of(*parent);
  };
  std::set<std::string> ways;
  for (const auto& [id, member] : census.members()) {
    if (member.death || member.launcher == Launcher::none) continue;
    if (member.own_timeout) ways.insert("mpirun has a timeout of its own");
    add_ancestors(member);
  }
  const bool has_launcher = !above.empty();
  for (const LocalWorld& world : worlds) {
    // Beside a launcher, a timer above some other program of the script ends no rank.
    if (has_launcher && world.placement == nullptr && world.step->script) continue;
    for (const auto& [rank, member] : world.principals) add_ancestors(*member);
  }
  for (const Member* member : above) {
    if (member->death || member->launcher != Launcher::none || !holds_posix_timer(member->id.pid)) continue;
    ways.insert(fmt::format("{} holds a timer above the ranks", base_name(member->executable)));
  }
  return ways;
}

bool is_under_launcher(const Census& census, const Member& member) {
  std::set<const Member*> seen;
  for (const Member* above = census.parent_of(member); above != nullptr && seen.insert(above).second;
       above = census.parent_of(*above)) {
    if (above->launcher != Launcher::none) return true;
  }
  return false;
}

void describe_script(const Census& census, JobPulse& pulse) {
  int launchers = 0;
  for (const auto& [id, member] : census.members()) {
    if (member.death) continue;
    // srun forks a copy of itself to clean up after it.
    const Member* parent = census.parent_of(member);
    if (member.launcher == Launcher::srun && (parent == nullptr || parent->launcher != Launcher::srun))
      ++pulse.sruns;
    if (!census.step_of(member).script || member.placement || is_under_launcher(census, member)) continue;
    if (member.launcher != Launcher::none) {
      pulse.script_busy |= ++launchers > 1;
    } else {
      pulse.script_busy = pulse.script_busy || member.vitals.computes() || !only_waits(id.pid);
    }
  }
}

}  // namespace

JobPulse pulse_of(const Census& census, WallTime now) {
  const Step& any = census.steps().begin()->second.step;
  const std::vector<LocalWorld> worlds = worlds_of(census);
  const std::set<std::string> ways = ways_out(census, worlds);
  JobPulse pulse{.key = job_ref(any.job, any.uid),
                 .unwritten = census.unwritten(),
                 .ways_out = {ways.begin(), ways.end()}};
  for (const LocalWorld& world : worlds) pulse.worlds.push_back(pulse_of(world, now));
  for (const auto& [key, watched] : census.steps()) {
    if (!watched.step.script && !watched.step.finished) pulse.steps.push_back(watched.step.id);
  }
  describe_script(census, pulse);
  return pulse;
}

}  // namespace hangsight
