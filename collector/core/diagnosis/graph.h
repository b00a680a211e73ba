// A graph whose nodes wait for all or for any of their targets. Everything here takes linear time and
// uses no recursion, since a chain may run through a million ranks.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace hangsight::diagnosis {

using Node = std::uint32_t;
using Nodes = std::vector<Node>;
using NodeFlags = std::vector<bool>;

enum class Gate { all, any };

class Graph {
 public:
  explicit Graph(Node leaves) : nodes_(leaves) {}

  Node add(Gate gate, const Nodes& targets);
  // Gives one of the first leaves a target, which is the only way to close a cycle.
  void point(Node leaf, Node target);

  Node size() const { return static_cast<Node>(nodes_.size()); }
  std::span<const Node> targets(Node node) const;

  // The nodes whose waits end if all leaves but those in `never` do what is wanted of them.
  NodeFlags released(const NodeFlags& never) const;
  // What the starts wait for, directly or not. Where one of several will do and some are `hopeful`,
  // the others are not waited for.
  NodeFlags reached(const Nodes& starts, const NodeFlags& hopeful) const;
  // The nodes on the cycles that wait for nothing else that is stuck. Whatever is not `free` is stuck.
  NodeFlags knots(const NodeFlags& free) const;

 private:
  struct Entry {
    Gate gate = Gate::all;
    std::uint32_t count = 0;
    std::size_t first = 0;
  };
  Graph reversed() const;
  Nodes finishing_order(NodeFlags skipped) const;

  std::vector<Entry> nodes_;
  Nodes edges_;
};

}  // namespace hangsight::diagnosis
