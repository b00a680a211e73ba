#include "core/diagnosis/scene.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <map>

#include "core/diagnosis/threads.h"

namespace hangsight::diagnosis {
namespace {

Nodes add_waits(Scene& scene) {
  Crowds crowds(scene.world, scene.groups, scene.graph);
  Needs needs(scene.world, scene.groups, scene.messages, crowds);
  Nodes starts;
  for (const Index index : scene.waiting) {
    const Wait& wait = scene.waits[index] = needs.wait_of(index);
    if (!wait.node) {
      if (!wait.opaque) scene.matched.push_back(index);
      continue;
    }
    starts.push_back(*wait.node);
    // A rank in MPI_Finalize waits for the others, but will do nothing for them once they come.
    if (!scene.world[index].gone) scene.graph.point(index, *wait.node);
  }
  return starts;
}

}  // namespace

Scene::Scene(const Snapshot& evidence, World::View view)
    : snapshot(evidence),
      world(evidence, view),
      groups(world),
      messages(world, groups),
      labels(evidence),
      graph(world.size()),
      waits(world.size()),
      waiting(world.with(Stance::waiting)) {
  const Nodes starts = add_waits(*this);
  NodeFlags never(graph.size());
  const NodeFlags on_knot = graph.knots(graph.released(never));
  for (Index index = 0; index < world.size(); ++index) {
    never[index] = world[index].gone || world[index].stance == Stance::stopped;
  }
  const NodeFlags reached = graph.reached(starts, graph.released(never));
  for (Index index = 0; index < world.size(); ++index) {
    if (on_knot[index]) knotted.push_back(index);
    if (reached[index] && (world[index].gone || world[index].stance != Stance::waiting))
      awaited.push_back(index);
  }
  // Crowds makes the leaf for unseen ranks before any other node.
  awaits_unseen = reached[world.size()];
}

Indices Scene::awaited_with(Stance stance) const {
  return world.among(awaited, [&](const RankState& rank) { return rank.stance == stance; });
}

Indices Scene::decisive() const {
  NodeFlags never(graph.size());
  for (const Index index : matched) never[index] = true;
  const NodeFlags free = graph.released(never);
  Nodes starts;
  for (const Index index : waiting) {
    if (const auto node = waits[index].node; node && free[*node]) starts.push_back(*node);
  }
  const NodeFlags reached = graph.reached(starts, free);
  Indices found = awaited;
  std::erase_if(found, [&](Index index) { return !reached[index]; });
  return found;
}

std::string Scene::named(const Indices& indices) const {
  if (indices.size() != 2) return ranks_text(world.ranks_of(indices));
  return fmt::format("ranks {} and {}", world[indices[0]].rank(), world[indices[1]].rank());
}

std::string Scene::subject(const Indices& indices, std::string_view one, std::string_view many) const {
  return fmt::format("{} {}", capitalized(named(indices)), indices.size() == 1 ? one : many);
}

std::string Scene::victims_of(const Indices& culprits) const {
  const Indices victims = without(waiting, culprits);
  if (victims.empty()) return "no other rank waits";
  std::map<std::string, Indices> by_call;
  for (const Index index : victims) by_call[call_name(index)].push_back(index);
  const auto most =
      std::ranges::max_element(by_call, {}, [](const auto& entry) { return entry.second.size(); });
  const std::string call = call_text(most->second.front());
  const bool alike = by_call.size() == 1 && call == call_text(victims.back());
  const std::string_view whom = culprits.empty() ? "" : culprits.size() == 1 ? " for it" : " for them";
  return fmt::format("{} {}{} in {}{}", named(victims), victims.size() == 1 ? "waits" : "wait", whom,
                     alike ? call : most->first, by_call.size() == 1 ? "" : " and other calls");
}

std::string Scene::call_name(Index index) const {
  const RankState& rank = world[index];
  if (!rank.calls.empty()) return shortened(rank.calls.front().operation.call);
  return rank.mpi() ? std::string() : shortened(world.facts(rank.thread()).mpi_call);
}

std::string Scene::call_text(Index index) const {
  constexpr std::size_t most_calls = 2;
  if (world[index].calls.empty()) return call_name(index);
  std::vector<std::string> texts;
  for (const ThreadCall& call : world[index].calls) {
    ThreadCall shown{.operation = call.operation};
    for (const Operation* open : waits[index].open) {
      const bool own = !call.requests.empty() && std::less_equal<>()(call.requests.data(), open) &&
                       std::less_equal<>()(open, &call.requests.back());
      if (own) shown.requests.push_back(*open);
    }
    if (shown.requests.empty()) shown.requests = call.requests;
    texts.push_back(describe(shown, labels));
  }
  return listed(texts, most_calls);
}

std::string Scene::place(Index index) const {
  const Thread* thread = telling_thread(world[index]);
  const Frame* frame = thread != nullptr ? world.facts(thread->python).innermost : nullptr;
  if (frame == nullptr) frame = world.facts(thread).innermost;
  return frame != nullptr ? frame_text(*frame) : std::string();
}

std::string capitalized(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string in_place(const std::string& place) { return place.empty() ? place : " in " + place; }

Indices sorted_once(Indices indices) {
  std::ranges::sort(indices);
  indices.erase(std::ranges::unique(indices).begin(), indices.end());
  return indices;
}

Indices without(const Indices& all, const Indices& some) {
  Indices rest;
  std::ranges::set_difference(all, some, std::back_inserter(rest));
  return rest;
}

}  // namespace hangsight::diagnosis
