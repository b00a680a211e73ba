#include "core/diagnosis/graph.h"

#include <algorithm>

namespace hangsight::diagnosis {

Node Graph::add(Gate gate, const Nodes& targets) {
  nodes_.push_back({gate, static_cast<std::uint32_t>(targets.size()), edges_.size()});
  edges_.insert(edges_.end(), targets.begin(), targets.end());
  return size() - 1;
}

void Graph::point(Node leaf, Node target) {
  nodes_[leaf] = {Gate::all, 1, edges_.size()};
  edges_.push_back(target);
}

std::span<const Node> Graph::targets(Node node) const {
  return std::span(edges_).subspan(nodes_[node].first, nodes_[node].count);
}

Graph Graph::reversed() const {
  Graph back(size());
  back.edges_.resize(edges_.size());
  for (const Node target : edges_) ++back.nodes_[target].count;
  std::size_t next = 0;
  for (Entry& entry : back.nodes_) {
    entry.first = next;
    next += entry.count;
    entry.count = 0;
  }
  for (Node node = 0; node < size(); ++node) {
    for (const Node target : targets(node)) {
      Entry& entry = back.nodes_[target];
      back.edges_[entry.first + entry.count++] = node;
    }
  }
  return back;
}

NodeFlags Graph::released(const NodeFlags& never) const {
  const Graph back = reversed();
  NodeFlags free(size());
  std::vector<std::uint32_t> missing(size());
  Nodes work;
  for (Node node = 0; node < size(); ++node) {
    missing[node] = nodes_[node].gate == Gate::any ? 1 : nodes_[node].count;
    if (nodes_[node].count == 0 && !never[node]) work.push_back(node);
  }
  while (!work.empty()) {
    const Node node = work.back();
    work.pop_back();
    free[node] = true;
    for (const Node waiter : back.targets(node)) {
      if (missing[waiter] == 0) continue;
      if (--missing[waiter] == 0) work.push_back(waiter);
    }
  }
  return free;
}

NodeFlags Graph::reached(const Nodes& starts, const NodeFlags& hopeful) const {
  NodeFlags seen(size());
  Nodes work = starts;
  while (!work.empty()) {
    const Node node = work.back();
    work.pop_back();
    if (seen[node]) continue;
    seen[node] = true;
    const bool choosy = nodes_[node].gate == Gate::any && hopeful[node];
    for (const Node target : targets(node)) {
      if (!choosy || hopeful[target]) work.push_back(target);
    }
  }
  return seen;
}

Nodes Graph::finishing_order(NodeFlags skipped) const {
  Nodes order;
  std::vector<std::pair<Node, std::uint32_t>> path;
  const auto enter = [&](Node node) {
    if (!skipped[node]) path.emplace_back(node, 0);
    skipped[node] = true;
  };
  for (Node root = 0; root < size(); ++root) {
    for (enter(root); !path.empty();) {
      auto& [node, done] = path.back();
      if (done < nodes_[node].count) {
        enter(targets(node)[done++]);
      } else {
        order.push_back(node);
        path.pop_back();
      }
    }
  }
  return order;
}

// Kosaraju's method. In this order each strongly connected part comes before those that wait for it.
NodeFlags Graph::knots(const NodeFlags& free) const {
  NodeFlags knotted(size());
  Nodes order = reversed().finishing_order(free);
  std::ranges::reverse(order);
  const Node unplaced = size();
  Nodes part_of(size(), unplaced);
  for (const Node root : order) {
    if (part_of[root] != unplaced) continue;
    part_of[root] = root;
    Nodes part{root};
    bool closed = true;
    for (std::size_t next = 0; next < part.size(); ++next) {
      for (const Node target : targets(part[next])) {
        if (free[target]) continue;
        if (part_of[target] == unplaced) {
          part_of[target] = root;
          part.push_back(target);
        }
        closed = closed && part_of[target] == root;
      }
    }
    for (const Node node : part) knotted[node] = closed;
  }
  return knotted;
}

}  // namespace hangsight::diagnosis
