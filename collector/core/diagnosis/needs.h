// Turns one MPI call into edges of the wait-for graph.
#pragma once

#include <optional>
#include <vector>

#include "core/diagnosis/crowds.h"
#include "core/diagnosis/messages.h"

namespace hangsight::diagnosis {

struct Wait {
  std::optional<Node> node;            // none if it waits for nobody that we can name
  std::vector<const Operation*> open;  // the operations that lack a partner
  bool opaque = false;                 // we cannot tell what a part of it needs
};

class Needs {
 public:
  Needs(const World& world, const Groups& groups, const Messages& messages, Crowds& crowds)
      : world_(&world), groups_(&groups), messages_(&messages), crowds_(&crowds) {}

  Wait wait_of(Index index);

 private:
  // An edge is only as good as its evidence. Each list is used only when those before it are empty.
  struct Tally {
    Index index = 0;
    std::span<const Operation> operations;  // all of these must complete
    Nodes certain;
    Nodes possible;  // any of these may be done already, but not all
    Nodes drivers;   // matched, but away, and most MPIs move data only while both ends are inside
    std::vector<const Operation*> certain_operations;
    std::vector<const Operation*> possible_operations;
    bool opaque = false;
  };
  Wait wait_of(Index index, const ThreadCall& call);
  Wait wait_for_all(Index index, std::span<const Operation> operations);
  Wait either(const std::vector<Wait>& waits);
  void add(Tally& tally, const Operation& operation);
  void add_local(Tally& tally, const Operation& operation);
  void add_receive(Tally& tally, const Operation& operation);
  void add_send(Tally& tally, const Operation& operation);
  void add_collective(Tally& tally, const Operation& operation);
  void add_group(Tally& tally, const Operation& operation);
  void add_lock(Tally& tally, const Operation& operation);
  bool counts_messages(Index index) const;

  const World* world_;
  const Groups* groups_;
  const Messages* messages_;
  Crowds* crowds_;
};

}  // namespace hangsight::diagnosis
