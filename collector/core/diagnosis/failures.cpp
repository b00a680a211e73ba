// Which rank failed first. Launchers kill the survivors within a millisecond to a second, and nodes' clocks
// differ, so the times of death are only a rough order.
#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <limits>
#include <map>

#include "core/diagnosis/endings.h"
#include "core/diagnosis/explain.h"
#include "core/host_list.h"

namespace hangsight::diagnosis {
namespace {

constexpr Duration same_moment = 100ms;
constexpr Duration clearly_earlier = 500ms;
// A launcher that has been asked to abort can take this long over the rank that asked.
constexpr Duration clean_up_time = 3s;

// Times are compared as doubles, since a difference of two nonsensical ones would overflow.
double time_of_death(const RankState& rank) {
  const WallTime at = rank.process->death ? rank.process->death->at : WallTime::max();
  return std::chrono::duration<double, std::milli>(at.time_since_epoch()).count();
}

double first_death(const World& world, const Indices& ranks) {
  double first = std::numeric_limits<double>::infinity();
  for (const Index index : ranks) first = std::min(first, time_of_death(world[index]));
  return first;
}

bool precedes(const World& world, const Indices& early, const Indices& late, Duration margin) {
  return first_death(world, early) + static_cast<double>(margin.count()) < first_death(world, late);
}

Indices first_to_die(const World& world, const Indices& ranks, Duration margin) {
  const double limit = first_death(world, ranks) + static_cast<double>(margin.count());
  return world.among(ranks, [&](const RankState& rank) { return time_of_death(rank) <= limit; });
}

// A rank whose threads could not be read has died since the look began.
bool all_died_together(const World& world) {
  const Indices dead = world.with(Stance::dead);
  return world.where([](const RankState& rank) { return !rank.process->threads.empty(); }).empty() &&
         first_to_die(world, dead, clearly_earlier).size() == dead.size();
}

Indices out_of_memory(const World& world, const Indices& dead) {
  return world.among(dead, [](const RankState& rank) { return rank.process->death->out_of_memory; });
}

// A wait on one request fails with that request.
const Operation& failed_operation(const RankState& rank, const MpiError& error) {
  const bool in_wait = rank.calls.size() == 1 && rank.calls.front().operation.call == error.operation.call;
  return in_wait && rank.calls.front().requests.size() == 1 ? rank.calls.front().requests.front()
                                                            : error.operation;
}

std::optional<Index> peer_in_error(const Scene& scene, Index index) {
  const MpiError* error = fatal_error(scene.world[index]);
  if (error == nullptr) return std::nullopt;
  const Operation& failed = failed_operation(scene.world[index], *error);
  const bool from_root = failed.root && error->error_class == "MPI_ERR_TRUNCATE";
  const auto peer = from_root ? failed.root : failed.from.value_or(failed.to.value_or(Envelope{})).peer;
  const auto found = peer ? scene.groups.peer(index, failed.on, *peer) : std::nullopt;
  return found != index ? found : std::nullopt;
}

void narrow(Indices& suspects, Indices likelier) {
  likelier = without(suspects, without(suspects, sorted_once(std::move(likelier))));
  if (!likelier.empty()) suspects = std::move(likelier);
}

// Of ranks that all died without a mark, the one that the launcher did not kill. Nobody, if it is unclear.
Indices first_killed(const Scene& scene, Indices suspects, const Indices& cut_off) {
  const World& world = scene.world;
  // Once the survivors have waited this long, it is plain that the launcher kills nobody.
  if (!scene.waiting.empty() && world.with(Stance::active).empty() && !all_died_together(world))
    return first_to_die(world, suspects, clearly_earlier);
  narrow(suspects, out_of_memory(world, suspects));
  narrow(suspects, first_to_die(world, suspects, clearly_earlier));
  Indices peers;
  for (const Index index : cut_off) {
    if (const auto peer = peer_in_error(scene, index)) peers.push_back(*peer);
  }
  narrow(suspects, peers);
  if (suspects.size() == 1) return suspects;
  const Scene last(scene.snapshot, World::View::last_known);
  narrow(suspects, last.world.with(Stance::outside));
  narrow(suspects, last.awaited_with(Stance::outside));
  return suspects.size() == 1 ? suspects : Indices{};
}

std::string site_of(const Scene& scene, Index index) {
  const Frame* frame = scene.world.facts(last_stack(scene.world[index])).innermost;
  return in_place(frame != nullptr ? frame_text(*frame) : "");
}

std::string who(const Scene& scene, const Indices& ranks) {
  return fmt::format("{} on {}", capitalized(scene.named(ranks)),
                     shortened(fold_hosts(scene.world.nodes_of(ranks))));
}

Verdict error_verdict(const Scene& scene, const Indices& failed, const MpiError& error) {
  const Index first = failed.front();
  if (Ruling exhaustion = failed_on_exhaustion(scene, first)) return *exhaustion;
  Verdict verdict{.kind = Kind::mpi_error, .culprits = failed};
  const std::string error_class = error.error_class == "MPI_ERR_COMM"
                                      ? "an invalid communicator (MPI_ERR_COMM)"
                                      : shortened(error.error_class);
  verdict.summary = fmt::format("{} failed with {} in {}{}.", who(scene, failed),
                                error_class.empty() ? "an error" : error_class,
                                shortened(error.operation.call), site_of(scene, first));
  if (const auto peer = peer_in_error(scene, first)) {
    verdict.summary += fmt::format(" Its peer was {} on {}.", scene.named({*peer}),
                                   shortened(scene.world[*peer].process->node));
  }
  if (!error.text.empty()) verdict.details.push_back("MPI said: " + shortened(error.text, 300));
  if (error.error_class == "MPI_ERR_TRUNCATE") {
    verdict.advice =
        "More was sent than this call receives. Compare the counts and types at both ends, and check that "
        "the sender has left out no message.";
  }
  // Where a peer has left out a collective, the rank that fails may be the one that is right.
  if (const Ruling mismatch = collective_mismatch(Scene(scene.snapshot, World::View::last_known))) {
    verdict.summary += " " + mismatch->summary;
    verdict.advice = user_advice_for(Kind::collective_mismatch);
  }
  verdict.marks = {error.operation.call + function_path(scene.world.facts(error.stack))};
  return verdict;
}

Verdict crash_verdict(const Scene& scene, const Indices& failed) {
  const Index first = failed.front();
  const RankState& rank = scene.world[first];
  const std::optional<int> signal = fatal_signal_number(rank);
  const FatalSignal* record = rank.mpi() && rank.mpi()->fatal_signal ? &*rank.mpi()->fatal_signal : nullptr;
  std::string how = signal ? "died of " + signal_name(*signal) : "died without a trace, as by SIGKILL";
  if (record != nullptr && record->from_outside) how += " from another process";
  how += site_of(scene, first);
  const ThreadCall* call = rank.calls.empty() ? nullptr : &rank.calls.front();
  if (call != nullptr && !call->polling && (record == nullptr || record->thread == call->thread))
    how += ", inside " + scene.call_text(first);
  if (rank.process->death && rank.process->death->out_of_memory) how += ", when its node ran out of memory";
  Verdict verdict{
      .kind = Kind::crash, .culprits = failed, .summary = fmt::format("{} {}.", who(scene, failed), how)};
  verdict.advice = crash_advice_for(signal.value_or(SIGKILL), record != nullptr && record->from_outside);
  if (record != nullptr && !record->from_outside && (signal == SIGSEGV || signal == SIGBUS)) {
    verdict.details.push_back(fmt::format("The faulting address was {:#x}.", record->address));
  }
  if (rank.mpi() && !rank.mpi()->recent.empty()) {
    verdict.details.push_back(fmt::format("The last call that {} completed was {}.", scene.named({first}),
                                          describe(rank.mpi()->recent.back(), scene.labels)));
  }
  // Where a signal from outside strikes is chance.
  const bool own = record != nullptr && !record->from_outside;
  verdict.marks = {(signal ? signal_name(*signal) : "SIGKILL") +
                   (own ? function_path(scene.world.facts(record->stack)) : "")};
  return verdict;
}

Verdict blame(const Scene& scene, const Indices& failed) {
  Verdict verdict{
      .kind = Kind::crash,
      .summary = "A rank was killed, and the others so soon after it that we cannot tell which was first.",
      .marks = {"SIGKILL"}};
  if (!failed.empty()) {
    const MpiError* error = fatal_error(scene.world[failed.front()]);
    verdict = error != nullptr ? error_verdict(scene, failed, *error) : crash_verdict(scene, failed);
  }
  verdict.failure = true;
  return verdict;
}

bool fault_came_first(const World& world, const Indices& faults, const Indices& struck, const Indices& quit) {
  const RankState& failed = world[faults.front()];
  // A rank that lives on has failed only if the launcher has begun to kill the others for it.
  if (!failed.process->death) return !struck.empty();
  // An MPI call can fail in any way once a peer has walked out. The program's own code does not.
  const Indices deserters = world.among(
      quit, [](const RankState& rank) { return rank.mpi() && rank.mpi()->phase == Phase::running; });
  if (!failed.calls.empty() && precedes(world, deserters, faults, clearly_earlier)) return false;
  const MpiError* error = fatal_error(failed);
  const bool vague = error != nullptr && error->error_class == "MPI_ERR_OTHER";
  return !precedes(world, struck, faults, vague ? clearly_earlier : clean_up_time);
}

Verdict ended_from_outside() { return {.summary = "The job was ended from outside."}; }

// `timeout` and the like end all ranks at once, and so does a script that kills its own launcher.
bool was_ended_as_a_whole(const Scene& scene, bool gently) {
  const bool together = all_died_together(scene.world);
  return scene.snapshot.ways_out.empty() ? gently && together : gently || together;
}

Ruling blame_for_kill(const Scene& scene, const Indices& struck, const Indices& cut_off, bool gently) {
  const bool for_memory = !out_of_memory(scene.world, struck).empty();
  const Indices first = first_killed(scene, struck, cut_off);
  // With no rank that stands out, this is what cancelling the step or killing its launcher looks like.
  const bool lone_task = scene.world.size() == 1 && !scene.world[0].mpi();
  const bool as_one = (first.empty() || lone_task) && all_died_together(scene.world);
  if (for_memory || !(as_one || was_ended_as_a_whole(scene, gently))) return blame(scene, first);
  return all_died_together(scene.world) ? Ruling(ended_from_outside()) : std::nullopt;
}

// A watchdog thread or an alarm ends a rank inside a call, and so does MPI when it has lost a peer. It was
// the rank's own choice if it came first, or with deaths of which none stands out by being outside MPI.
void sort_out_exits_in_calls(const World& world, std::map<Ending, Indices>& by_ending) {
  const Indices& leavers = by_ending[Ending::left_call];
  const auto may_lead = [&](Ending ending) {
    const Indices& others = by_ending[ending];
    const bool all_in_calls =
        world.among(others, [](const RankState& rank) { return rank.calls.empty(); }).empty();
    return precedes(world, leavers, others, same_moment) ||
           (all_in_calls && !precedes(world, others, leavers, same_moment));
  };
  const bool chose = may_lead(Ending::killed) && may_lead(Ending::terminated);
  Indices& kin = by_ending[chose ? Ending::quit : Ending::terminated];
  kin.insert(kin.end(), leavers.begin(), leavers.end());
  std::ranges::sort(kin);
}

}  // namespace

Ruling first_failure(const Scene& scene) {
  const World& world = scene.world;
  if (world.with(Stance::dead).empty()) return std::nullopt;
  if (scene.snapshot.ended_from_outside) return ended_from_outside();
  std::map<Ending, Indices> by_ending;
  for (Index index = 0; index < world.size(); ++index)
    by_ending[ending_of(world, world[index])].push_back(index);
  sort_out_exits_in_calls(world, by_ending);
  const Indices& quit = by_ending[Ending::quit];
  const Indices& cut_off = by_ending[Ending::cut_off];
  const bool gently = by_ending[Ending::killed].empty();
  const Indices& struck = by_ending[gently ? Ending::terminated : Ending::killed];

  const Indices faults = first_to_die(world, by_ending[Ending::fault], same_moment);
  if (!faults.empty() && fault_came_first(world, faults, struck, quit)) return blame(scene, faults);

  const bool aborted =
      !world.among(quit, [](const RankState& rank) { return rank.is_in(Pattern::abort); }).empty();
  const auto follows_a_quit = [&](const Indices& ranks) {
    if (quit.empty()) return false;
    const bool quitter_lives = !world[first_to_die(world, quit, 0s).front()].process->death;
    return quitter_lives || !precedes(world, ranks, quit, aborted ? clean_up_time : same_moment);
  };
  const bool cut_off_first = !cut_off.empty() && (gently || precedes(world, cut_off, struck, same_moment));
  if (cut_off_first) {
    return follows_a_quit(cut_off) ? Ruling() : blame(scene, first_to_die(world, cut_off, same_moment));
  }
  if (struck.empty() || follows_a_quit(struck)) return std::nullopt;
  return blame_for_kill(scene, struck, cut_off, gently);
}

}  // namespace hangsight::diagnosis
