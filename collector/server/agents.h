// The links to the nodes' agents.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "wire/link.h"

namespace hangsight {

class Agents {
 public:
  // A node's newer link replaces its older one.
  void attach(const std::string& node, const LinkPtr& link) {
    LinkPtr& held = links_[node];
    if (held == link) return;
    nodes_.erase(held.get());
    nodes_[link.get()] = node;
    held = link;
  }

  // Returns the node that the link was of.
  std::optional<std::string> detach(const LinkPtr& link) {
    auto node = node_of(link);
    if (node) links_.erase(*node);
    nodes_.erase(link.get());
    return node;
  }

  std::optional<std::string> node_of(const LinkPtr& link) const {
    const auto found = nodes_.find(link.get());
    return found == nodes_.end() ? std::nullopt : std::optional(found->second);
  }

  // Returns whether the node has a link.
  bool send(const std::string& node, const Message& message) const {
    const auto found = links_.find(node);
    if (found != links_.end()) found->second->send(message);
    return found != links_.end();
  }

  void broadcast(const Message& message) const {
    for (const auto& [node, link] : links_) link->send(message);
  }

 private:
  std::map<std::string, LinkPtr> links_;
  std::map<const Link*, std::string> nodes_;
};

}  // namespace hangsight
