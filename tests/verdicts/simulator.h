// Runs small MPI programs by MPI's rules, one step at a time. It shares no code with the diagnosis.
#pragma once

#include <algorithm>
#include <map>
#include <random>

#include "verdicts/sketch.h"

namespace hangsight::sketch {

// A blocking call, or the requests that one MPI_Waitall is given.
using Statement = std::vector<Operation>;

struct Program {
  std::map<ObjectId, std::vector<Rank>> communicators;
  std::vector<std::vector<Statement>> ranks;  // collectives get their numbers as they run
  bool buffered = false;                      // sends, and the root of a broadcast, wait for nobody
};

class Simulator {
 public:
  explicit Simulator(Program program)
      : program_(std::move(program)),
        job_(static_cast<Rank>(program_.ranks.size())),
        states_(program_.ranks.size()) {
    for (const auto& [id, members] : program_.communicators) {
      if (id != world_object)
        job_.make({.id = id, .parent = world_object, .made_by = "MPI_Comm_split"}, members);
    }
  }

  std::vector<Rank> movable() const {
    std::vector<Rank> ranks;
    for (Rank rank = 0; rank < std::ssize(states_); ++rank) {
      const State& state = states_[static_cast<std::size_t>(rank)];
      const auto complete = [&](const Operation& operation) { return is_complete(rank, operation); };
      if (!state.finalizing && std::ranges::all_of(state.current, complete)) ranks.push_back(rank);
    }
    return ranks;
  }

  bool finished() const { return std::ranges::all_of(states_, &State::finalizing); }

  // Makes up to `steps` moves, each by a random rank that can move.
  void run(std::mt19937& random, std::size_t steps) {
    for (std::vector<Rank> ranks; steps > 0 && !(ranks = movable()).empty(); --steps) {
      const Rank rank = ranks[random() % ranks.size()];
      state_of(rank).current.empty() ? enter(rank) : leave(rank);
    }
  }

  // The worst case for a diagnosis: every clock is old, and only data on its way shows that a call can end.
  Snapshot snapshot() const {
    Sketch job = job_;
    for (const Rank rank : movable()) job[rank].traffic = Traffic::moving;
    return job.snapshot;
  }

 private:
  struct State {
    std::size_t next = 0;
    Statement current;
    std::map<ObjectId, std::vector<Operation>> collectives;
    bool finalizing = false;
  };
  struct Message {
    Rank from = 0;
    Rank to = 0;
    Operation send;
    std::optional<Envelope> taken_by;
  };

  State& state_of(Rank rank) { return states_[static_cast<std::size_t>(rank)]; }
  Rank member(ObjectId on, std::int32_t local) const {
    return program_.communicators.at(on).at(static_cast<std::size_t>(local));
  }
  std::int32_t local(ObjectId on, Rank rank) const {
    const std::vector<Rank>& members = program_.communicators.at(on);
    return static_cast<std::int32_t>(std::ranges::find(members, rank) - members.begin());
  }
  static bool serves(const Message& message, Rank rank, const Operation& receive) {
    return message.to == rank && message.send.on == receive.on && message.taken_by == receive.from;
  }

  bool is_complete(Rank rank, const Operation& operation) const {
    if (operation.from) {
      return std::ranges::any_of(messages_,
                                 [&](const Message& message) { return serves(message, rank, operation); });
    }
    if (operation.to) {
      return program_.buffered || std::ranges::none_of(messages_, [&](const Message& message) {
               return message.from == rank && message.send == operation && !message.taken_by;
             });
    }
    const auto agrees = [&](Rank other) {
      const auto& entered = states_[static_cast<std::size_t>(other)].collectives;
      const auto found = entered.find(operation.on);
      return found != entered.end() && found->second.size() >= operation.number &&
             found->second[operation.number - 1] == operation;
    };
    if (program_.buffered && operation.root) return agrees(member(operation.on, *operation.root));
    return std::ranges::all_of(program_.communicators.at(operation.on), agrees);
  }

  void match(Rank rank) {
    for (const Operation& receive : state_of(rank).current) {
      if (!receive.from || is_complete(rank, receive)) continue;
      const auto fitting = std::ranges::find_if(messages_, [&](const Message& message) {
        const std::int32_t source = local(receive.on, message.from);
        return message.to == rank && !message.taken_by && message.send.on == receive.on &&
               message.send.to->tag == receive.from->tag && source == receive.from->peer.value_or(source);
      });
      if (fitting != messages_.end()) fitting->taken_by = receive.from;
    }
  }

  void enter(Rank rank) {
    State& state = state_of(rank);
    const std::vector<Statement>& statements = program_.ranks[static_cast<std::size_t>(rank)];
    state.finalizing = state.next == statements.size();
    if (state.finalizing) return job_.in({rank}, finalize);
    state.current = statements[state.next++];
    for (Operation& operation : state.current) {
      if (operation.to) messages_.push_back({rank, member(operation.on, *operation.to->peer), operation});
      if (operation.pattern != Pattern::collective) continue;
      operation.number = state.collectives[operation.on].size() + 1;
      state.collectives[operation.on].push_back(operation);
    }
    state.current.size() == 1 ? job_.in({rank}, state.current[0])
                              : job_.waits(rank, Pattern::all_of, state.current);
    for (Rank other = 0; other < std::ssize(states_); ++other) match(other);
  }

  void leave(Rank rank) {
    for (const Operation& operation : std::exchange(state_of(rank).current, {})) {
      job_.mpi(rank).recent.push_back(operation);
      if (!operation.from) continue;
      const auto taken = std::ranges::find_if(
          messages_, [&](const Message& message) { return serves(message, rank, operation); });
      ++job_.channel(rank, operation.on, local(operation.on, taken->from), *operation.from->tag).received;
      messages_.erase(taken);
    }
    job_.mpi(rank).calls.clear();
    job_.mpi(rank).pending.clear();
  }

  Program program_;
  Sketch job_;
  std::vector<State> states_;
  std::vector<Message> messages_;
};

}  // namespace hangsight::sketch
