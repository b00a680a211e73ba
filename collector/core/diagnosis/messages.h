// Replays MPI's message matching from the counts per peer and tag and the receives that are posted.
#pragma once

#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "core/diagnosis/groups.h"

namespace hangsight::diagnosis {

// Messages from one sender with one tag that have been sent and not yet received.
struct Flow {
  Index receiver = 0;
  ObjectId on = unknown_object;
  std::int32_t tag = 0;
  std::int32_t source = 0;  // as the receiver would name the sender
  Index sender = 0;
  std::uint64_t unclaimed = 0;  // by any posted receive
};

// One rank's posted receives that have the same arguments.
struct Receives {
  std::size_t posted = 0;
  std::size_t matched = 0;
};

class Messages {
 public:
  Messages(const World& world, const Groups& groups);

  Receives receives(Index receiver, ObjectId on, const Envelope& from) const;
  // Whether a message that fits has been sent, and no posted receive takes it.
  bool has_unclaimed(Index receiver, ObjectId on, const Envelope& from) const;
  std::span<const Flow> flows_to(Index receiver) const;

 private:
  void count_flows(const World& world, const Groups& groups);
  void post(Index receiver, const Operation& operation);
  std::optional<std::size_t> find_unclaimed(Index receiver, ObjectId on, const Envelope& from) const;

  std::vector<Flow> flows_;  // by receiver, object, tag and source
  std::map<std::tuple<Index, ObjectId, Envelope>, Receives> receives_;
};

}  // namespace hangsight::diagnosis
