// Communicators that are made and never freed.
#include <fmt/core.h>

#include <algorithm>

#include "core/diagnosis/explain.h"
#include "core/text.h"

namespace hangsight::diagnosis {
namespace {

// So many live communicators are worth a word whatever the limit.
constexpr std::uint64_t remarkable = 500;
// MPI keeps a few ids for itself.
constexpr std::uint64_t reserved_ids = 8;
constexpr std::size_t most_sites_shown = 2;
constexpr std::size_t most_callers_shown = 3;

template <class Counts>
std::uint64_t live_in(const Counts& counts) {
  return counts.created - std::min(counts.created, counts.freed);
}

std::uint64_t held_by(const RankState& rank) { return rank.mpi() ? live_in(rank.mpi()->ledger) : 0; }

std::string figure(std::uint64_t count) { return grouped(static_cast<std::int64_t>(count)); }

// The ranks that hold about as many as any does.
Indices hoarders(const World& world) {
  std::uint64_t most = 0;
  for (Index index = 0; index < world.size(); ++index) most = std::max(most, held_by(world[index]));
  return world.where([&](const RankState& rank) { return most > 0 && held_by(rank) >= most - most / 10; });
}

std::vector<const CreationSite*> busiest_sites(const Ledger& ledger) {
  std::vector<const CreationSite*> sites;
  for (const CreationSite& site : ledger.sites) {
    if (live_in(site) > 0) sites.push_back(&site);
  }
  std::ranges::stable_sort(sites, std::greater<>(), [](const CreationSite* site) { return live_in(*site); });
  sites.resize(std::min(sites.size(), most_sites_shown));
  return sites;
}

// Several callers, since the innermost is often a library's wrapper.
std::string site_text(const World& world, const CreationSite& site) {
  std::string text = shortened(site.call);
  const std::vector<const Frame*>& callers = world.facts(site.stack).callers;
  for (std::size_t up = 0; up < std::min(callers.size(), most_callers_shown); ++up) {
    text += (up == 0 ? " in " : ", from ") + frame_text(*callers[callers.size() - 1 - up]);
  }
  return text;
}

bool makes_an_object(const Operation& operation) {
  return operation.pattern == Pattern::constructor || operation.pattern == Pattern::subgroup;
}

Verdict exhaustion(const Scene& scene, const Indices& holders, const std::string& outcome) {
  const Ledger& ledger = scene.world[holders.front()].mpi()->ledger;
  Verdict verdict{.kind = Kind::comm_exhaustion, .culprits = holders, .marks = {"exhaustion"}};
  verdict.summary =
      fmt::format("{} because MPI has run out of communicators: {} {} {}", outcome, scene.named(holders),
                  holders.size() == 1 ? "holds" : "each hold", figure(live_in(ledger)));
  if (const auto sites = busiest_sites(ledger); !sites.empty()) {
    const StackFacts& stack = scene.world.facts(sites.front()->stack);
    if (stack.innermost != nullptr) verdict.summary += ", made in " + frame_text(*stack.innermost);
    verdict.marks = {sites.front()->call + function_path(stack)};
  }
  verdict.summary += '.';
  return verdict;
}

}  // namespace

Ruling failed_on_exhaustion(const Scene& scene, Index failed) {
  const MpiError& error = *scene.world[failed].mpi()->error;
  const Indices holders = hoarders(scene.world);
  if (!makes_an_object(error.operation) || holders.empty()) return std::nullopt;
  const Ledger& ledger = scene.world[holders.front()].mpi()->ledger;
  // MPICH says so itself, and can run out early when the members' free ids do not overlap.
  const bool said_so = error.text.find("oo many communicators") != std::string::npos;
  const std::uint64_t near_limit = ledger.limit ? *ledger.limit - *ledger.limit / 5 : 2 * remarkable;
  if (!said_so && live_in(ledger) < near_limit) return std::nullopt;
  return exhaustion(scene, holders, shortened(error.operation.call) + " failed");
}

Ruling hung_on_exhaustion(const Scene& scene) {
  const World& world = scene.world;
  const auto constructing = std::ranges::find_if(scene.waiting, [&](Index index) {
    return !world[index].calls.empty() && makes_an_object(world[index].calls.front().operation);
  });
  if (constructing == scene.waiting.end()) return std::nullopt;
  const Indices full = world.where([](const RankState& rank) {
    return held_by(rank) > 0 && rank.mpi()->ledger.limit &&
           held_by(rank) + reserved_ids >= *rank.mpi()->ledger.limit;
  });
  if (full.empty()) return std::nullopt;
  return exhaustion(scene, full, scene.call_name(*constructing) + " hangs");
}

Lines ledger_lines(const Scene& scene, bool always) {
  const Indices holders = hoarders(scene.world);
  if (holders.empty()) return {};
  const Ledger& ledger = scene.world[holders.front()].mpi()->ledger;
  const bool many = live_in(ledger) >= remarkable;
  if (!many && !always) return {};
  Lines lines{fmt::format(
      "{} {} live communicator{}{} (peak {}, created {}, freed {}): {}.",
      scene.subject(holders, "holds", "each hold"), figure(live_in(ledger)), live_in(ledger) == 1 ? "" : "s",
      ledger.limit ? " of a possible " + figure(*ledger.limit) : "", figure(ledger.peak),
      figure(ledger.created), figure(ledger.freed), many ? "this looks like a leak" : "no leak")};
  if (!many) return lines;
  for (const CreationSite* site : busiest_sites(ledger)) {
    lines.push_back(
        fmt::format("{} of them were made by {}.", figure(live_in(*site)), site_text(scene.world, *site)));
  }
  const Indices empty_handed = scene.world.where([](const RankState& rank) {
    return rank.mpi() && held_by(rank) < remarkable && rank.mpi()->ledger.nulls >= remarkable;
  });
  if (!empty_handed.empty()) {
    lines.push_back(fmt::format("{} MPI_COMM_NULL from {} calls, which uses up nothing.",
                                scene.subject(empty_handed, "got", "got"),
                                figure(scene.world[empty_handed.front()].mpi()->ledger.nulls)));
  }
  return lines;
}

}  // namespace hangsight::diagnosis
