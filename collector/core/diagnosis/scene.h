// A snapshot with its wait-for graph worked out: all that the rules read.
#pragma once

#include <string>
#include <vector>

#include "core/diagnosis/describe.h"
#include "core/diagnosis/needs.h"

namespace hangsight::diagnosis {

struct Scene {
  explicit Scene(const Snapshot& evidence, World::View view = World::View::present);
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  const Snapshot& snapshot;
  World world;
  Groups groups;
  Messages messages;
  ObjectLabels labels;
  Graph graph;              // its first nodes are the ranks, and the others point only at earlier nodes
  std::vector<Wait> waits;  // by index; empty for a rank that is not waiting

  Indices waiting;
  Indices awaited;  // those at the ends of the waits: they are not waiting, or they are gone
  Indices matched;  // waiting, though every partner has done its part
  Indices knotted;  // on a cycle that nothing outside it can break
  bool awaits_unseen = false;

  Indices awaited_with(Stance stance) const;
  // The awaited ranks that hold up somebody who waits for no knot and no unfinished operation besides.
  Indices decisive() const;
  // "rank 3" or "ranks 0-2".
  std::string named(const Indices& indices) const;
  // The same to start a sentence, with the verb that agrees: "Rank 3 waits" or "Ranks 0-2 wait".
  std::string subject(const Indices& indices, std::string_view one, std::string_view many) const;
  // "ranks 0-2 wait for it in MPI_Barrier, number 4 on MPI_COMM_WORLD", of all who wait but the culprits.
  std::string victims_of(const Indices& culprits) const;
  // "MPI_Barrier": the call by the probe, or else by the stack.
  std::string call_name(Index index) const;
  // The calls with their arguments. Of a wait's requests, those that lack a partner.
  std::string call_text(Index index) const;
  // "find_pivot at file.c:8", or nothing.
  std::string place(Index index) const;
};

std::string capitalized(std::string text);
// " in PLACE", or nothing for no place.
std::string in_place(const std::string& place);
Indices sorted_once(Indices indices);
// Both must be sorted.
Indices without(const Indices& all, const Indices& some);

}  // namespace hangsight::diagnosis
