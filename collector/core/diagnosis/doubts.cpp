// A stall is confirmed only if nothing here applies.
#include <fmt/core.h>

#include <algorithm>

#include "core/diagnosis/explain.h"
#include "core/diagnosis/threads.h"

namespace hangsight::diagnosis {
namespace {

struct Doubt {
  bool (*applies)(const World& world, const RankState& rank);
  std::string_view one;  // follows "Rank 3"
  std::string_view many;
};

bool waits(const RankState& rank) { return rank.stance == Stance::waiting; }

constexpr std::array doubts_about_ranks{
    Doubt{[](const World&, const RankState& rank) { return rank.stance == Stance::outside; },
          "is outside MPI, and may still come back.", "are outside MPI, and may still come back."},
    Doubt{[](const World&, const RankState& rank) { return rank.stance == Stance::active; },
          "has made progress in MPI within the timeout.", "have made progress in MPI within the timeout."},
    Doubt{[](const World& world, const RankState& rank) {
            return rank.stance == Stance::finished && (rank.computes() || rank.io_quiet() < world.patience());
          },
          "is still at work after MPI_Finalize.", "are still at work after MPI_Finalize."},
    Doubt{[](const World&, const RankState& rank) {
            return waits(rank) && std::ranges::any_of(rank.calls, &ThreadCall::polling);
          },
          "polls, and may give up or do something else.", "poll, and may give up or do something else."},
    Doubt{[](const World& world, const RankState& rank) {
            return waits(rank) && world.runs_user_code_in_mpi(rank);
          },
          "runs a callback or a signal handler inside its MPI call.",
          "run callbacks or signal handlers inside their MPI calls."},
    Doubt{[](const World&, const RankState& rank) { return is_debugged(*rank.process); },
          "is under a debugger.", "are under a debugger."},
    Doubt{[](const World&, const RankState& rank) { return waits(rank) && has_free_mpi_thread(rank); },
          "has another thread that may call MPI.", "have other threads that may call MPI."},
    Doubt{[](const World&, const RankState& rank) { return waits(rank) && rank.process->threads.empty(); },
          "could not be captured.", "could not be captured."},
    Doubt{[](const World&, const RankState& rank) {
            return !rank.mpi() && (waits(rank) || !rank.process->probe_loaded);
          },
          "has no probe (a static or unknown MPI, a container, or a replaced LD_PRELOAD): only stacks were "
          "read.",
          "have no probe (a static or unknown MPI, a container, or a replaced LD_PRELOAD): only stacks were "
          "read."},
    Doubt{[](const World&, const RankState& rank) {
            return rank.mpi() && rank.mpi()->overflows.size() > (rank.overflowed("channels") ? 1U : 0U);
          },
          "overflowed a table of the probe, so some MPI state is unknown.",
          "overflowed a table of the probe, so some MPI state is unknown."},
    Doubt{[](const World&, const RankState& rank) {
            return waits(rank) && std::ranges::any_of(rank.calls, &ThreadCall::unknown_requests);
          },
          "waits for requests that the probe never saw.", "wait for requests that the probe never saw."},
    Doubt{[](const World&, const RankState& rank) {
            return rank.is_in(Pattern::outside) || (rank.mpi() && rank.mpi()->outside_peers);
          },
          "deals with processes outside this MPI_COMM_WORLD.",
          "deal with processes outside this MPI_COMM_WORLD."},
    Doubt{[](const World&, const RankState& rank) { return rank.process->catches_alarm; },
          "catches SIGALRM, and may have set an alarm.", "catch SIGALRM, and may have set an alarm."},
};

// Counts by peer and tag matter only to somebody who waits for a message, or for one to be taken.
Indices with_miscounted_messages(const Scene& scene) {
  const auto awaits_a_message = [](const RankState& rank) {
    return std::ranges::any_of(rank.calls, [](const ThreadCall& call) {
      return std::ranges::any_of(operations_of(call), [](const Operation& operation) {
        return operation.pattern == Pattern::message || operation.pattern == Pattern::probe ||
               operation.pattern == Pattern::local;
      });
    });
  };
  if (scene.world.among(scene.waiting, awaits_a_message).empty()) return {};
  return scene.world.where(
      [](const RankState& rank) { return rank.stance != Stance::dead && rank.overflowed("channels"); });
}

// A fault in the program is final only if no operation elsewhere is merely slow.
Indices with_transfers_under_way(const Scene& scene, Kind kind) {
  constexpr std::array of_the_program{Kind::early_exit, Kind::collective_mismatch, Kind::unmatched_message,
                                      Kind::deadlock};
  if (std::ranges::count(of_the_program, kind) == 0) return {};
  // MPI may let a send or a rooted collective end before every partner has come.
  const auto may_end_alone = [](const Operation* operation) {
    return operation->to || operation->root || operation->pattern == Pattern::local;
  };
  Indices unsettled;
  for (const Index index : scene.waiting) {
    const Traffic traffic = scene.world[index].process->traffic;
    const bool matched = std::ranges::binary_search(scene.matched, index);
    const bool moves = traffic == Traffic::moving &&
                       (matched || std::ranges::any_of(scene.waits[index].open, may_end_alone));
    // The members of a mismatched collective have all come, and so only look matched.
    const bool unclear = matched && kind != Kind::collective_mismatch &&
                         (traffic == Traffic::unknown || scene.world[index].is_in(Pattern::file));
    if (moves || unclear) unsettled.push_back(index);
  }
  return unsettled;
}

}  // namespace

Lines common_doubts(const Scene& scene, const Verdict& verdict) {
  const World& world = scene.world;
  const Indices alive = world.where([](const RankState& rank) { return rank.stance != Stance::dead; });
  Lines doubts;
  for (const Doubt& doubt : doubts_about_ranks) {
    Indices ranks = world.among(alive, [&](const RankState& rank) { return doubt.applies(world, rank); });
    // A rank that has locked itself up is outside MPI for good.
    if (verdict.kind == Kind::thread_deadlock && &doubt == &doubts_about_ranks.front()) {
      ranks = without(ranks, verdict.culprits);
    }
    if (!ranks.empty()) doubts.push_back(scene.subject(ranks, doubt.one, doubt.many));
  }
  if (const Indices miscounted = with_miscounted_messages(scene); !miscounted.empty()) {
    doubts.push_back(fmt::format("The probe's count of messages by peer and tag has overflowed in {}.",
                                 scene.named(miscounted)));
  }
  if (const Indices slow = with_transfers_under_way(scene, verdict.kind); !slow.empty()) {
    doubts.push_back(scene.subject(slow, "is in a call that may still complete.",
                                   "are in calls that may still complete."));
  }
  const auto on_lost_node = [&](const RankSet::Range& range) {
    return verdict.lost.contains(range.first) && verdict.lost.contains(range.last);
  };
  if (!std::ranges::all_of(world.unseen().ranges(), on_lost_node)) {
    doubts.push_back(fmt::format("We cannot see {}.", ranks_text(world.unseen())));
  }
  if (!scene.snapshot.ways_out.empty()) {
    doubts.push_back(
        fmt::format("The job has its own way out: {}.", shortened(listed(scene.snapshot.ways_out), 300)));
  }
  return doubts;
}

}  // namespace hangsight::diagnosis
