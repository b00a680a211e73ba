// Ranks that wait in MPI for no reason that the wait-for graph can give.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/diagnosis/collectives.h"
#include "core/diagnosis/rules.h"

namespace hangsight::diagnosis {
namespace {

template <class Test>
bool any_operation(const RankState& rank, Test test) {
  return std::ranges::any_of(
      rank.calls, [&](const ThreadCall& call) { return std::ranges::any_of(operations_of(call), test); });
}

bool is_in_mpi_io(const RankState& rank) {
  return any_operation(rank, [](const Operation& operation) {
    return operation.pattern == Pattern::file || operation.call.starts_with("MPI_File_");
  });
}

// Whether we have seen enough of everybody's arguments to say that the program is not at fault.
bool is_proven_right(const Scene& scene, const std::map<MeetingKey, Meeting>& meetings,
                     const Operation& operation) {
  if (operation.pattern == Pattern::message || operation.pattern == Pattern::local) return true;
  const auto found = meetings.find({operation.on, operation.number});
  if (found == meetings.end() || operation.pattern == Pattern::neighbours) return false;
  constexpr auto nothing_to_agree_on = spelt("MPI_Barrier", "MPI_Ibarrier", "MPI_Comm_dup", "MPI_Comm_idup",
                                             "MPI_Comm_split", "MPI_Comm_split_type");
  const bool plain = std::ranges::count(nothing_to_agree_on, operation.call) > 0;
  return (plain ? found->second.known : found->second.sized) == scene.groups.seats(operation.on).size();
}

// Which message a wildcard has taken is a guess, and with it what is left for the other receives.
bool has_posted_wildcard(const RankState& rank) {
  return std::ranges::any_of(rank.mpi()->pending, [](const Operation& request) {
    return request.from && (!request.from->peer || !request.from->tag);
  });
}

Lines stuck_doubts(const Scene& scene) {
  const World& world = scene.world;
  Lines doubts;
  const auto doubt = [&](const Indices& ranks, auto test, std::string_view text) {
    const Indices found = world.among(ranks, test);
    if (!found.empty()) doubts.push_back(fmt::format(fmt::runtime(text), scene.named(found)));
  };
  const auto may_be_slow = [](const RankState& rank) {
    return rank.is_in(Pattern::init) || rank.is_in(Pattern::finalize) || is_in_mpi_io(rank);
  };
  doubt(scene.matched, may_be_slow,
        "The call of {} depends on the launcher or a file system, and may just be slow.");
  doubt(
      scene.waiting, [](const RankState& rank) { return rank.process->has_gpu; },
      "MPI may be waiting for work on the GPU of {}.");
  doubt(
      scene.waiting, [](const RankState& rank) { return rank.process->traffic == Traffic::moving; },
      "Data still moves for {}.");
  doubt(
      scene.matched, [](const RankState& rank) { return rank.process->traffic == Traffic::unknown; },
      "We cannot tell whether data moves for {}.");
  doubt(
      scene.matched,
      [&](const RankState& rank) { return rank.thread() == nullptr || rank.thread()->samples.empty(); },
      "With no stack of {}, we cannot rule out a callback at work.");
  // Lost packets speak for themselves. Without them, a node is blamed only when the program is cleared.
  if (!world.where([](const RankState& rank) { return rank.process->retransmissions > 0; }).empty())
    return doubts;
  const std::map<MeetingKey, Meeting> meetings = meetings_of(scene);
  const auto unproven = [&](const RankState& rank) {
    const auto in_doubt = [&](const Operation& operation) {
      return !is_proven_right(scene, meetings, operation);
    };
    return !may_be_slow(rank) && (has_posted_wildcard(rank) || any_operation(rank, in_doubt));
  };
  doubt(scene.matched, unproven, "Arguments of {} that we cannot compare may be the cause.");
  return doubts;
}

// The ranks outside the majority's call and source line. Nobody, if there is no majority.
Indices odd_ranks(const Scene& scene) {
  std::map<std::pair<std::string, std::string>, Indices> by_place;
  for (const Index index : scene.waiting)
    by_place[{scene.call_name(index), scene.place(index)}].push_back(index);
  for (const auto& [place, ranks] : by_place) {
    if (ranks.size() * 2 > scene.waiting.size()) return without(scene.waiting, ranks);
  }
  return {};
}

Verdict by_stacks_alone(const Scene& scene) {
  // A rank with a probe has said whom it waits for, so it is a victim. So is one whose stack was not read.
  const Indices odd = scene.world.among(odd_ranks(scene), [&](const RankState& rank) {
    return !rank.mpi() && scene.world.facts(rank.thread()).innermost != nullptr;
  });
  const std::string call = scene.call_name(scene.waiting.front());
  const bool one_call =
      std::ranges::all_of(scene.waiting, [&](Index index) { return scene.call_name(index) == call; });
  Verdict verdict{.kind = one_call ? Kind::stuck_in_mpi : Kind::deadlock, .culprits = odd};
  verdict.summary =
      odd.empty()
          ? capitalized(scene.victims_of({})) + ", and the stacks show no odd rank."
          : fmt::format("{}, in {}{}; {}.", scene.subject(odd, "is the odd one out", "are the odd ones out"),
                        scene.call_name(odd.front()), in_place(scene.place(odd.front())),
                        scene.victims_of(odd));
  return verdict;
}

}  // namespace

Ruling stuck_in_mpi(const Scene& scene) {
  const World& world = scene.world;
  if (scene.matched.empty()) return std::nullopt;
  // In collective I/O a few ranks write for all.
  const auto writes = [&](const RankState& rank) {
    return is_in_mpi_io(rank) && rank.io_quiet() < world.patience();
  };
  if (world.among(scene.matched, is_in_mpi_io).size() == scene.matched.size() &&
      !world.where(writes).empty()) {
    return std::nullopt;
  }
  // A partner that has only just come makes the others look matched for a moment, and MPI_Init on a busy
  // node is often just slow.
  const bool starting = world[scene.matched.front()].is_in(Pattern::init);
  const auto overdue = [&](Index index) { return world[index].process->mpi_quiet / 2 >= world.patience(); };
  if ((starting || !world.with(Stance::active).empty()) && std::ranges::none_of(scene.matched, overdue))
    return std::nullopt;

  // Those further on wait for these, so the matched ranks are the ones furthest behind.
  Indices culprits = world.among(scene.matched, [&](const RankState& rank) {
    return world.runs_user_code_in_mpi(rank) ||
           (rank.thread() != nullptr && rank.thread()->activity == Activity::disk);
  });
  if (culprits.empty()) culprits = scene.matched;
  const Index first = culprits.front();
  const bool in_callback = world.runs_user_code_in_mpi(world[first]);
  std::string summary =
      fmt::format("{} not return from {}, {}", scene.subject(culprits, "does", "do"), scene.call_text(first),
                  in_callback ? "where the program's own code runs" + in_place(scene.place(first))
                              : "though every partner has matched it");
  if (culprits.size() < scene.waiting.size()) summary += "; " + scene.victims_of(culprits);
  return Verdict{.kind = Kind::stuck_in_mpi,
                 .culprits = culprits,
                 .summary = summary + ".",
                 .doubts = stuck_doubts(scene),
                 .advice = in_callback ? "Check why that callback or signal handler does not return." : ""};
}

Ruling out_of_sight(const Scene& scene) {
  const World& world = scene.world;
  // If a rank that we can see is awaited, it has been found to be at work.
  if (scene.waiting.empty() || !scene.awaited.empty()) return std::nullopt;
  const bool blind = !world.among(scene.waiting, [](const RankState& rank) { return !rank.mpi(); }).empty();
  if (blind && world.unseen().empty()) {
    const auto progresses = [](const RankState& rank) {
      return rank.stance == Stance::active || rank.process->traffic == Traffic::moving;
    };
    return world.where(progresses).empty() ? Ruling(by_stacks_alone(scene)) : std::nullopt;
  }
  const bool opaque =
      std::ranges::any_of(scene.waiting, [&](Index index) { return scene.waits[index].opaque; });
  if (!opaque && !scene.awaits_unseen) return std::nullopt;
  const std::string waits = capitalized(scene.victims_of({}));
  if (!world.unseen().empty()) {
    return Verdict{.kind = Kind::straggler,
                   .summary = fmt::format("{}, and we cannot see {}.", waits, ranks_text(world.unseen()))};
  }
  // When every rank waits and there is nobody else, nobody is left to be late.
  const auto looks_out = [](const RankState& rank) {
    return rank.stance != Stance::waiting || rank.is_in(Pattern::outside) || rank.mpi()->outside_peers;
  };
  return Verdict{.kind = world.where(looks_out).empty() ? Kind::deadlock : Kind::straggler,
                 .summary = waits + ", and we cannot tell for whom.",
                 .doubts = {"The arguments that the probe keeps do not say whom these calls need."}};
}

}  // namespace hangsight::diagnosis
