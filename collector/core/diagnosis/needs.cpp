#include "core/diagnosis/needs.h"

#include <algorithm>

namespace hangsight::diagnosis {
namespace {

// Up to this size, stock MPIs may complete a send that nobody receives.
constexpr std::int64_t most_buffered_bytes = 65'536;

bool may_be_buffered(const Operation& send) {
  const bool synchronous = send.call.starts_with("MPI_Ssend") || send.call.starts_with("MPI_Issend");
  return !synchronous && send.bytes.value_or(0) <= most_buffered_bytes;
}

void push(Nodes& nodes, std::optional<Node> node) {
  if (node) nodes.push_back(*node);
}

}  // namespace

Wait Needs::wait_of(Index index) {
  const RankState& rank = (*world_)[index];
  if (rank.calls.empty()) return {.node = crowds_->everybody_away(), .opaque = true};
  if (rank.calls.size() == 1) return wait_of(index, rank.calls.front());
  // Whichever thread returns first may go on to free the others.
  std::vector<Wait> waits;
  waits.reserve(rank.calls.size());
  for (const ThreadCall& call : rank.calls) waits.push_back(wait_of(index, call));
  return either(waits);
}

Wait Needs::wait_of(Index index, const ThreadCall& call) {
  const bool partly_known = call.unknown_requests || operations_of(call).empty();
  std::vector<Wait> waits;
  if (call.operation.pattern == Pattern::any_of) {
    for (const Operation& request : call.requests) waits.push_back(wait_for_all(index, {&request, 1}));
    if (partly_known) waits.push_back({.opaque = true});
  }
  Wait wait = waits.empty() ? wait_for_all(index, operations_of(call)) : either(waits);
  wait.opaque = wait.opaque || partly_known;
  if (!wait.node && wait.opaque && call.operation.pattern != Pattern::outside)
    wait.node = crowds_->everybody_away();
  return wait;
}

Wait Needs::either(const std::vector<Wait>& waits) {
  Wait result;
  Nodes nodes;
  for (const Wait& wait : waits) {
    push(nodes, wait.node);
    result.open.insert(result.open.end(), wait.open.begin(), wait.open.end());
    result.opaque = result.opaque || wait.opaque;
  }
  if (nodes.size() == waits.size()) result.node = crowds_->join(Gate::any, std::move(nodes));
  return result;
}

Wait Needs::wait_for_all(Index index, std::span<const Operation> operations) {
  Tally tally{.index = index, .operations = operations};
  for (const Operation& operation : operations) {
    const std::size_t certain = tally.certain.size();
    const std::size_t possible = tally.possible.size();
    add(tally, operation);
    if (tally.certain.size() > certain) tally.certain_operations.push_back(&operation);
    if (tally.possible.size() > possible) tally.possible_operations.push_back(&operation);
  }
  if (!tally.certain.empty())
    return {crowds_->join(Gate::all, tally.certain), tally.certain_operations, tally.opaque};
  if (tally.opaque) return {.opaque = true};
  if (!tally.possible.empty()) return {crowds_->join(Gate::any, tally.possible), tally.possible_operations};
  return {crowds_->join(Gate::any, tally.drivers)};
}

void Needs::add(Tally& tally, const Operation& operation) {
  switch (operation.pattern) {
    case Pattern::message:
    case Pattern::probe:
      if (operation.from) add_receive(tally, operation);
      if (operation.to) add_send(tally, operation);
      return;
    case Pattern::collective:
    case Pattern::neighbours:
    case Pattern::constructor: add_collective(tally, operation); return;
    case Pattern::subgroup:
    case Pattern::epoch: add_group(tally, operation); return;
    case Pattern::lock:
    case Pattern::one_sided: add_lock(tally, operation); return;
    case Pattern::init: push(tally.certain, crowds_->not_initializing()); return;
    case Pattern::finalize: push(tally.certain, crowds_->not_finalizing()); return;
    case Pattern::file: return;
    case Pattern::local: add_local(tally, operation); return;
    default: tally.opaque = true;
  }
}

// Detaching the buffer of MPI_Bsend waits for some message that nobody has received.
void Needs::add_local(Tally& tally, const Operation& operation) {
  // Among requests, one that needs nobody is simply complete.
  if (tally.operations.size() > 1) return;
  if (operation.call == "MPI_Buffer_detach" && counts_messages(tally.index)) {
    for (const Channel& channel : (*world_)[tally.index].mpi()->channels) {
      const auto peer = groups_->peer(tally.index, channel.on, channel.peer);
      const auto source = groups_->own_rank(tally.index, channel.on);
      if (peer && source && messages_->has_unclaimed(*peer, channel.on, {source, channel.tag}))
        tally.possible.push_back(*peer);
    }
  }
  tally.opaque = tally.possible.empty();
}

bool Needs::counts_messages(Index index) const {
  const RankState& rank = (*world_)[index];
  return rank.mpi() && !rank.overflowed("channels") && !rank.overflowed("requests");
}

void Needs::add_receive(Tally& tally, const Operation& operation) {
  const Envelope& from = *operation.from;
  const Membership* view = groups_->view(tally.index, operation.on);
  if (view == nullptr) {
    tally.opaque = true;
    return;
  }
  std::optional<Index> peer = from.peer ? groups_->peer(tally.index, operation.on, *from.peer) : std::nullopt;
  if (is_solitary(*view)) peer = tally.index;
  const Node sender = peer ? *peer : from.peer ? crowds_->strangers() : crowds_->any_sender(*view);
  if (!counts_messages(tally.index) || (from.peer && !(peer && counts_messages(*peer)))) {
    tally.possible.push_back(sender);
    return;
  }
  Receives alike = messages_->receives(tally.index, operation.on, from);
  if (operation.pattern == Pattern::probe || alike.posted == 0) {
    alike = {.posted = 1, .matched = messages_->has_unclaimed(tally.index, operation.on, from) ? 1U : 0U};
  }
  if (alike.matched == alike.posted) {
    push(tally.drivers,
         peer ? (is_away((*world_)[*peer]) ? peer : std::nullopt) : crowds_->members_away(operation.on));
    return;
  }
  // With equal receives of which only some are matched, this call may have been given just those.
  const auto is_alike = [&](const Operation& other) {
    return other.on == operation.on && other.from == from;
  };
  const bool certain = alike.matched == 0 || static_cast<std::size_t>(std::ranges::count_if(
                                                 tally.operations, is_alike)) > alike.matched;
  (certain ? tally.certain : tally.possible).push_back(sender);
}

void Needs::add_send(Tally& tally, const Operation& operation) {
  const auto source = groups_->own_rank(tally.index, operation.on);
  if (!source || !operation.to->peer) {
    tally.opaque = true;
    return;
  }
  const auto peer = groups_->peer(tally.index, operation.on, *operation.to->peer);
  if (!peer || !counts_messages(*peer) || !counts_messages(tally.index)) {
    tally.possible.push_back(peer.value_or(crowds_->strangers()));
  } else if (messages_->has_unclaimed(*peer, operation.on, {source, operation.to->tag})) {
    (may_be_buffered(operation) ? tally.possible : tally.certain).push_back(*peer);
  } else if (is_away((*world_)[*peer])) {
    tally.drivers.push_back(*peer);
  }
}

void Needs::add_collective(Tally& tally, const Operation& operation) {
  const Membership* view = groups_->view(tally.index, operation.on);
  if (view == nullptr || !is_numbered(operation)) {
    tally.opaque = true;
    return;
  }
  if (is_solitary(*view)) return;
  // We do not know the topology, only that some neighbour is missing.
  const bool everyone = operation.pattern != Pattern::neighbours;
  push(everyone ? tally.certain : tally.possible,
       crowds_->behind(operation.on, operation.number, everyone ? Gate::all : Gate::any));
  push(tally.drivers, crowds_->members_away(operation.on));
}

// These calls have no numbers, so a member that is elsewhere may have done its part already.
void Needs::add_group(Tally& tally, const Operation& operation) {
  if (operation.group.empty()) tally.opaque = true;
  for (const Rank member : operation.group) {
    const auto index = world_->find(member);
    if (index == tally.index) continue;
    if (operation.pattern == Pattern::epoch) {
      tally.possible.push_back(index.value_or(crowds_->strangers()));
    } else if (!index || !(*world_)[*index].is_in(Pattern::subgroup)) {
      tally.certain.push_back(index.value_or(crowds_->strangers()));
    }
  }
}

void Needs::add_lock(Tally& tally, const Operation& operation) {
  const auto target = operation.to.value_or(Envelope{}).peer;
  const std::vector<Operation>& held = (*world_)[tally.index].mpi()->locks;
  const auto own = std::ranges::find_if(held, [&](const Operation& lock) {
    return lock.on == operation.on && lock.to.value_or(Envelope{}).peer == target;
  });
  if (operation.pattern == Pattern::lock || own != held.end()) {
    const bool exclusive = operation.exclusive || (own != held.end() && own->exclusive);
    push(tally.certain, crowds_->lock_holders(operation.on, target, exclusive));
  }
  const auto peer = target ? groups_->peer(tally.index, operation.on, *target) : std::nullopt;
  if (!peer) push(tally.drivers, crowds_->members_away(operation.on));
  if (peer && is_away((*world_)[*peer])) tally.drivers.push_back(*peer);
}

}  // namespace hangsight::diagnosis
