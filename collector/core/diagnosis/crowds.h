// The nodes of the wait-for graph that stand for many ranks at once. Each is made once and shared by all
// who wait for it, which keeps the graph linear in the ranks.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "core/diagnosis/graph.h"
#include "core/diagnosis/groups.h"

namespace hangsight::diagnosis {

// Outside MPI, so that it cannot even drive a transfer that it has matched.
bool is_away(const RankState& rank);

class Crowds {
 public:
  // The graph's first leaves must be the world's ranks.
  Crowds(const World& world, const Groups& groups, Graph& graph);

  // None for no targets. A rank that is gone is left out of an `any`, unless all are gone.
  std::optional<Node> join(Gate gate, Nodes targets);

  // Whoever we know nothing of: the ranks without a probe, and those without a process.
  Node strangers() const { return strangers_; }
  std::optional<Node> not_initializing() const { return not_initializing_; }
  std::optional<Node> not_finalizing() const { return not_finalizing_; }
  std::optional<Node> everybody_away() const { return everybody_away_; }
  std::optional<Node> members_away(ObjectId on);
  // The members that have not entered the collective.
  std::optional<Node> behind(ObjectId on, std::uint64_t number, Gate gate);
  Node any_sender(const Membership& receiver);
  // The ranks whose locks keep out one on `target`, or on every member.
  std::optional<Node> lock_holders(ObjectId on, std::optional<std::int32_t> target, bool exclusive);

 private:
  struct Level {
    std::uint64_t entered = 0;
    Node node = 0;  // the members that have entered no more than that
  };
  using Target = std::optional<std::int32_t>;
  std::vector<Level> levels_of(ObjectId on, Gate gate);
  void gather_locks();

  const World* world_;
  const Groups* groups_;
  Graph* graph_;
  Node strangers_ = 0;
  std::optional<Node> not_initializing_;
  std::optional<Node> not_finalizing_;
  std::optional<Node> everybody_away_;
  std::map<ObjectId, std::optional<Node>> away_;
  std::map<std::pair<ObjectId, Gate>, std::vector<Level>> levels_;
  std::map<std::pair<ObjectId, bool>, Node> senders_;
  // By window, target and whether only exclusive locks count. No target stands for a lock on every member.
  std::map<std::tuple<ObjectId, Target, bool>, std::optional<Node>> holders_;
  std::map<ObjectId, std::optional<Node>> exclusive_holders_;
};

}  // namespace hangsight::diagnosis
