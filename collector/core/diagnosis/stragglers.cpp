// Ranks that hold the others up from outside MPI, and jobs in which nothing happens at all.
#include <fmt/core.h>

#include <algorithm>

#include "core/diagnosis/rules.h"
#include "core/diagnosis/threads.h"

namespace hangsight::diagnosis {
namespace {

constexpr std::size_t most_threads_shown = 4;
// `sleep infinity` is a timed sleep too.
constexpr Duration for_ever = std::chrono::days(365);

// A rank whose own output or file I/O advances is at work, and is no incident.
bool is_quiet(const Scene& scene, const RankState& rank) { return rank.io_quiet() >= scene.world.patience(); }

Indices laggards(const Scene& scene) {
  return scene.world.among(scene.awaited_with(Stance::outside),
                           [&](const RankState& rank) { return is_quiet(scene, rank); });
}

// "Rank 3 computes in solve at a.c:8". Of several ranks, the first stands for all.
std::string doings(const Scene& scene, const Indices& ranks, std::string_view state_of_many) {
  const std::string first = activity_text(scene.world[ranks.front()]) + in_place(scene.place(ranks.front()));
  if (ranks.size() == 1) return scene.subject(ranks, first, "");
  return fmt::format("{} ({} {})", scene.subject(ranks, "", state_of_many), scene.named({ranks.front()}),
                     first);
}

Lines cycle_lines(const Scene& scene, Index index) {
  Lines lines;
  for (const Thread* thread : lock_cycle(*scene.world[index].process)) {
    if (lines.size() == most_threads_shown) break;
    const Frame* frame = scene.world.facts(thread).innermost;
    const std::string awaited = thread->awaited_thread == thread->id
                                    ? "a lock that it holds itself"
                                    : fmt::format("thread {}", *thread->awaited_thread);
    lines.push_back(fmt::format("Thread {} of {} waits for {}{}.", thread->id, scene.named({index}), awaited,
                                in_place(frame != nullptr ? frame_text(*frame) : "")));
  }
  return lines;
}

std::string lock_up_text(const Scene& scene, const Indices& locked, Index shown) {
  const std::size_t cycle = lock_cycle(*scene.world[shown].process).size();
  if (cycle == 1)
    return scene.subject(locked, "waits for a lock that it holds", "wait for locks that they hold");
  return fmt::format("The threads of {} {}", scene.named(locked),
                     cycle == 0 ? "all wait on locks or conditions" : "wait for each other's locks");
}

Ruling blame_stragglers(const Scene& scene, const Indices& slow) {
  if (slow.empty()) return std::nullopt;
  Verdict verdict{.kind = Kind::straggler, .culprits = slow, .details = cycle_lines(scene, slow.front())};
  verdict.summary = fmt::format("{}; {}.", doings(scene, slow, "are outside MPI"), scene.victims_of(slow));
  if (scene.world[slow.front()].computes()) {
    verdict.doubts = {"From outside, an endless loop and a long computation look the same."};
  }
  return verdict;
}

bool is_in_one_long_sleep(const Process& process, Duration timeout) {
  std::vector<const Thread*> threads = own_threads(process);
  // Without the probe we cannot tell MPI's threads, which have long timers, from the program's.
  if (!process.mpi && !process.mpi_module.empty() && !threads.empty()) threads.resize(1);
  return std::ranges::any_of(threads, [&](const Thread* thread) {
    return thread->activity == Activity::timed && thread->sleep_length >= timeout &&
           thread->sleep_length < for_ever;
  });
}

bool has_a_future(const Scene& scene, const RankState& rank) {
  const auto sleeps = [&](const Process* process) {
    return is_in_one_long_sleep(*process, scene.world.patience());
  };
  return rank.stance == Stance::active || rank.computes() || !is_quiet(scene, rank) || sleeps(rank.process) ||
         std::ranges::any_of(rank.relatives, sleeps);
}

}  // namespace

Ruling startup(const Scene& scene) {
  const auto initializes = [&](Index index) {
    return scene.world[index].is_in(Pattern::init) || scene.call_name(index).starts_with("MPI_Init");
  };
  const Indices late = scene.world.among(laggards(scene), [](const RankState& rank) { return !rank.mpi(); });
  if (late.empty() || std::ranges::none_of(scene.waiting, initializes)) return std::nullopt;
  const Index first = late.front();
  return Verdict{.kind = Kind::startup,
                 .culprits = late,
                 .summary = fmt::format("{} not reached MPI_Init; {}.", scene.subject(late, "has", "have"),
                                        scene.victims_of(late)),
                 .details = {doings(scene, {first}, "") + "."}};
}

Ruling io_blocked(const Scene& scene) {
  Indices candidates = laggards(scene);
  for (const Index index : scene.matched) {
    const RankState& rank = scene.world[index];
    if (scene.call_name(index).starts_with("MPI_File_") && is_quiet(scene, rank)) candidates.push_back(index);
  }
  const Indices blocked = scene.world.among(
      sorted_once(candidates), [](const RankState& rank) { return thread_blocked_on_file(rank) != nullptr; });
  if (blocked.empty()) return std::nullopt;
  return Verdict{
      .kind = Kind::io_blocked,
      .culprits = blocked,
      .summary = fmt::format("{}; {}.", doings(scene, blocked, "block on files"), scene.victims_of(blocked))};
}

Ruling thread_deadlock(const Scene& scene) {
  const Indices locked = scene.world.among(scene.awaited_with(Stance::outside), [](const RankState& rank) {
    return is_self_locked(*rank.process);
  });
  if (locked.empty()) return std::nullopt;
  const Indices unproven =
      scene.world.among(locked, [](const RankState& rank) { return lock_cycle(*rank.process).empty(); });
  const Indices proven = without(locked, unproven);
  const Index shown = proven.empty() ? locked.front() : proven.front();
  Verdict verdict{.kind = Kind::thread_deadlock, .culprits = locked, .details = cycle_lines(scene, shown)};
  verdict.summary = fmt::format("{}{}; {}.", lock_up_text(scene, locked, shown), in_place(scene.place(shown)),
                                scene.victims_of(locked));
  if (!unproven.empty()) {
    verdict.doubts = {fmt::format("The locks of {} form no cycle that we can see.", scene.named(unproven))};
  }
  return verdict;
}

Ruling decisive_straggler(const Scene& scene) {
  const Indices slow = laggards(scene);
  if (slow.empty()) return std::nullopt;
  Ruling ruling = blame_stragglers(scene, without(slow, without(slow, scene.decisive())));
  if (!ruling) return ruling;
  for (const auto fault : {collective_mismatch, deadlock}) {
    if (const Ruling other = fault(scene))
      ruling->details.push_back("There is a fault besides. " + other->summary);
  }
  return ruling;
}

Ruling straggler(const Scene& scene) { return blame_stragglers(scene, laggards(scene)); }

// Idle workers wait like this in healthy jobs, and so do the first ranks of a hang that is still spreading.
// So it is told only after twice the timeout.
Ruling busy_elsewhere(const Scene& scene) {
  const Indices busy = scene.world.among(scene.awaited_with(Stance::active),
                                         [&](const RankState& rank) { return is_quiet(scene, rank); });
  const auto overdue = [&](Index index) {
    return scene.world[index].process->mpi_quiet / 2 >= scene.world.patience();
  };
  if (busy.empty() || busy.size() < scene.awaited.size() || std::ranges::none_of(scene.waiting, overdue)) {
    return std::nullopt;
  }
  return Verdict{.kind = Kind::straggler,
                 .culprits = busy,
                 .summary = fmt::format("{} busy with other MPI operations; {}.",
                                        scene.subject(busy, "is", "are"), scene.victims_of(busy))};
}

Ruling idle(const Scene& scene) {
  const World& world = scene.world;
  if (!scene.waiting.empty() || !world.unseen().empty() || !world.long_enough(scene.snapshot.quiet))
    return std::nullopt;
  const Indices alive = world.where([](const RankState& rank) { return rank.stance != Stance::dead; });
  // A job in which every rank is stopped is suspended.
  if (alive.size() == world.with(Stance::stopped).size()) return std::nullopt;
  if (std::ranges::any_of(alive, [&](Index index) { return has_a_future(scene, world[index]); }))
    return std::nullopt;
  return Verdict{
      .kind = Kind::idle,
      .culprits = alive,
      .summary = doings(scene, alive, "all sleep") + ", and nothing in the job computes, reads or writes.",
      .details = cycle_lines(scene, alive.front()),
      .doubts = {"Something outside the job may still wake it."}};
}

}  // namespace hangsight::diagnosis
