#include "core/diagnosis/world.h"

#include <algorithm>
#include <set>

#include "core/diagnosis/frames.h"
#include "core/diagnosis/threads.h"

namespace hangsight::diagnosis {
namespace {

Duration patience_of(const Snapshot& snapshot) {
  Duration patience = snapshot.timeout;
  if (snapshot.silent_for) patience = std::min(patience, *snapshot.silent_for);
  if (!snapshot.lost.empty() && snapshot.lost_patience > 0s)
    patience = std::min(patience, snapshot.lost_patience);
  return std::max(patience, 1ms);
}

std::span<const ThreadCall> calls_of(const Process& process) {
  static const ThreadCall init{.operation = {.call = "MPI_Init", .pattern = Pattern::init}};
  static const ThreadCall finalize{.operation = {.call = "MPI_Finalize", .pattern = Pattern::finalize}};
  if (!process.mpi) return {};
  if (process.mpi->calls.empty() && process.mpi->phase == Phase::initializing) return {&init, 1};
  if (process.mpi->calls.empty() && process.mpi->phase == Phase::finalizing) return {&finalize, 1};
  return process.mpi->calls;
}

bool has_left_mpi(const RankState& rank) {
  return rank.is_in(Pattern::finalize) || rank.is_in(Pattern::abort) ||
         (rank.mpi() && rank.mpi()->phase == Phase::finalized);
}

// The calls on record say little about a rank whose real business is elsewhere.
bool works_beside_its_calls(const RankState& rank) {
  const auto has_given_up = [&](const ThreadCall& call) {
    const Thread* thread = find_thread(*rank.process, call.thread);
    return call.polling && thread != nullptr &&
           (thread->activity == Activity::io || thread->activity == Activity::futex);
  };
  if (std::ranges::all_of(rank.calls, has_given_up)) return true;
  const Thread* main = find_thread(*rank.process, rank.mpi()->main_thread);
  if (main == nullptr || rank.mpi()->calls.empty() ||
      std::ranges::count(rank.calls, main->id, &ThreadCall::thread) > 0) {
    return false;
  }
  if (main->activity == Activity::running) return true;
  // A listener thread may wait all day, whatever the main thread does but wait for it.
  const auto listens = [](const ThreadCall& call) {
    return call.operation.from && !call.operation.from->peer;
  };
  return std::ranges::all_of(rank.calls, listens) &&
         (main->activity != Activity::futex || !lock_cycle(*rank.process).empty());
}

StackFacts facts_of(const Stack& stack) {
  StackFacts facts;
  const std::vector<Owner> owners = owners_of(stack);
  bool inside = false;
  for (std::size_t i = 0; i < owners.size(); ++i) {
    const Frame& frame = stack.frames[i];
    if (inside && (frame.signal || owners[i] == Owner::user)) facts.user_code_inside = true;
    if (owners[i] == Owner::mpi || owners[i] == Owner::probe) inside = true;
    if (owners[i] != Owner::user) continue;
    facts.innermost = &frame;
    if (!inside) facts.callers.push_back(&frame);
  }
  if (inside) facts.mpi_call = mpi_call_in(stack);
  return facts;
}

}  // namespace

const Thread* RankState::thread() const {
  const Thread* found = calls.empty() ? nullptr : find_thread(*process, calls.front().thread);
  if (found == nullptr && mpi()) found = find_thread(*process, mpi()->main_thread);
  return found != nullptr || process->threads.empty() ? found : &process->threads.front();
}

bool RankState::is_in(Pattern pattern) const {
  return std::ranges::any_of(calls,
                             [&](const ThreadCall& call) { return call.operation.pattern == pattern; });
}

bool RankState::overflowed(std::string_view table) const {
  return mpi() && std::ranges::find(mpi()->overflows, table) != mpi()->overflows.end();
}

bool RankState::computes() const {
  return process->computes || std::ranges::any_of(relatives, &Process::computes);
}

Duration RankState::io_quiet() const {
  Duration quiet = process->io_quiet;
  for (const Process* relative : relatives) quiet = std::min(quiet, relative->io_quiet);
  return quiet;
}

World::World(const Snapshot& snapshot, View view)
    : snapshot_(&snapshot), patience_(patience_of(snapshot)), facts_(snapshot.stacks.size()) {
  gather_ranks();
  find_unseen();
  for (RankState& rank : ranks_) {
    if (view == View::present) {
      rank.stance = stance_of(rank);
    } else {
      rank.stance = rank.calls.empty() ? Stance::outside : Stance::waiting;
    }
    rank.gone = rank.stance == Stance::dead || has_left_mpi(rank);
  }
}

void World::gather_ranks() {
  RankSet lost;
  for (const LostNode& node : snapshot_->lost) lost.add(node.ranks);
  for (const Process& process : snapshot_->processes) {
    if (!process.principal || process.rank < 0 || lost.contains(process.rank)) continue;
    ranks_.push_back({.process = &process, .calls = calls_of(process)});
  }
  if (!std::ranges::is_sorted(ranks_, {}, &RankState::rank))
    std::ranges::stable_sort(ranks_, {}, &RankState::rank);
  ranks_.erase(std::ranges::unique(ranks_, {}, &RankState::rank).begin(), ranks_.end());
  for (const Process& process : snapshot_->processes) {
    if (process.principal || process.death) continue;
    if (const auto index = find(process.rank)) ranks_[*index].relatives.push_back(&process);
  }
}

void World::find_unseen() {
  Rank next = 0;
  for (const RankState& rank : ranks_) {
    if (rank.rank() >= snapshot_->size) break;
    if (rank.rank() > next) unseen_.add(RankSet::Range{next, rank.rank() - 1});
    next = rank.rank() + 1;
  }
  if (next < snapshot_->size) unseen_.add(RankSet::Range{next, snapshot_->size - 1});
}

// Ranks enter a hang at slightly different moments, and their nodes sample them at different ones.
bool World::long_enough(Duration quiet) const { return quiet >= patience_ - patience_ / 5; }

Stance World::stance_of(const RankState& rank) const {
  if (rank.process->death) return Stance::dead;
  if (is_stopped(*rank.process)) return Stance::stopped;
  if (!rank.mpi()) return stance_by_stacks(rank);
  if (rank.mpi()->phase == Phase::finalized) return Stance::finished;
  if (!long_enough(rank.process->mpi_quiet)) return Stance::active;
  if (rank.calls.empty() || works_beside_its_calls(rank)) return Stance::outside;
  // After a long computation the clock is already old when a call begins. The samples can tell.
  const Thread* thread = rank.thread();
  const bool just_came = !rank.calls.front().polling && thread != nullptr && moves_between_samples(*thread);
  return just_came ? Stance::active : Stance::waiting;
}

Stance World::stance_by_stacks(const RankState& rank) const {
  const Thread* thread = rank.thread();
  if (thread == nullptr) return Stance::outside;
  if (moves_between_samples(*thread)) return Stance::active;
  if (facts(thread).mpi_call.empty()) return Stance::outside;
  return long_enough(snapshot_->quiet) ? Stance::waiting : Stance::active;
}

// Whether the thread was in MPI in one sample, and in another place of the program in another.
bool World::moves_between_samples(const Thread& thread) const {
  const StackFacts& first = facts(&thread);
  if (first.mpi_call.empty() || first.callers.empty()) return false;
  return std::ranges::any_of(thread.samples, [&](StackId id) {
    const StackFacts& other = facts(id);
    // An unwind that failed half-way does not reach the same outermost function, and proves nothing.
    if (other.callers.empty() || other.callers.front()->function != first.callers.front()->function)
      return false;
    return other.mpi_call.empty() || *other.callers.back() != *first.callers.back();
  });
}

std::optional<Index> World::find(Rank rank) const {
  const auto found = std::ranges::lower_bound(ranks_, rank, {}, &RankState::rank);
  if (found == ranks_.end() || found->rank() != rank) return std::nullopt;
  return static_cast<Index>(found - ranks_.begin());
}

Indices World::with(Stance stance) const {
  return where([&](const RankState& rank) { return rank.stance == stance; });
}

RankSet World::ranks_of(const Indices& indices) const {
  std::vector<Rank> ranks;
  ranks.reserve(indices.size());
  for (const Index index : indices) ranks.push_back(ranks_[index].rank());
  return RankSet::of(std::move(ranks));
}

std::vector<std::string> World::nodes_of(const Indices& indices) const {
  std::set<std::string_view> nodes;
  for (const Index index : indices) nodes.insert(nodes.end(), ranks_[index].process->node);
  return {nodes.begin(), nodes.end()};
}

const StackFacts& World::facts(std::optional<StackId> id) const {
  static const StackFacts nothing;
  if (!id || *id >= facts_.size()) return nothing;
  if (!facts_[*id]) facts_[*id] = facts_of(snapshot_->stacks[*id]);
  return *facts_[*id];
}

// Of the first sample that shows both MPI and its caller, if any does.
const StackFacts& World::facts(const Thread* thread) const {
  if (thread == nullptr || thread->samples.empty()) return facts(std::nullopt);
  for (const StackId id : thread->samples) {
    if (!facts(id).mpi_call.empty() && !facts(id).callers.empty()) return facts(id);
  }
  return facts(thread->samples.front());
}

bool World::runs_user_code_in_mpi(const RankState& rank) const {
  return std::ranges::any_of(rank.calls, [&](const ThreadCall& call) {
    const Thread* thread = find_thread(*rank.process, call.thread);
    return thread != nullptr &&
           std::ranges::any_of(thread->samples, [&](StackId id) { return facts(id).user_code_inside; });
  });
}

}  // namespace hangsight::diagnosis
