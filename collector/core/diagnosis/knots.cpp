// Ranks that wait for each other.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/diagnosis/collectives.h"
#include "core/diagnosis/explain.h"
#include "core/text.h"

namespace hangsight::diagnosis {
namespace {

// A receive, and a sender that waits in a collective which the receiver has yet to reach.
struct Orphan {
  Index receiver = 0;
  const Operation* receive = nullptr;
  Index sender = 0;
};

bool has_wildcard_receive(const Scene& scene, Index index, ObjectId on) {
  return std::ranges::any_of(scene.waits[index].open, [&](const Operation* operation) {
    return operation->on == on && operation->from && !operation->from->peer;
  });
}

class Orphans {
 public:
  explicit Orphans(const Scene& scene) : scene_(&scene) {}

  std::optional<Orphan> of(Index receiver, const Operation& receive) {
    const Membership* view = scene_->groups.view(receiver, receive.on);
    if (!receive.from || view == nullptr) return std::nullopt;
    const auto sender = receive.from->peer ? scene_->groups.peer(receiver, receive.on, *receive.from->peer)
                                           : member_in_collective(receive.on);
    if (!sender) return std::nullopt;
    const Operation* collective = awaited_collective(scene_->world[*sender], receive.on);
    if (collective == nullptr || collective->number <= view->collectives) return std::nullopt;
    return Orphan{receiver, &receive, *sender};
  }

 private:
  // One of the members, provided that all but the receivers wait in a collective there, or are gone.
  std::optional<Index> member_in_collective(ObjectId on) {
    const auto [found, fresh] = examples_.try_emplace(on);
    if (!fresh) return found->second;
    std::optional<Index> example;
    std::size_t senders_elsewhere = 0;
    for (const Seat& seat : scene_->groups.seats(on)) {
      const RankState& rank = scene_->world[seat.index];
      if (awaited_collective(rank, on) != nullptr) {
        example = seat.index;
      } else if (!rank.gone && !has_wildcard_receive(*scene_, seat.index, on)) {
        ++senders_elsewhere;
      }
    }
    return found->second = senders_elsewhere == 0 ? example : std::nullopt;
  }

  const Scene* scene_;
  std::map<ObjectId, std::optional<Index>> examples_;
};

std::string orphan_text(const Scene& scene, const Orphan& orphan) {
  const Envelope& from = *orphan.receive->from;
  const std::string sender = scene.named({orphan.sender});
  const std::string collective =
      shortened(awaited_collective(scene.world[orphan.sender], orphan.receive->on)->call);
  return fmt::format("{} in {} for a message with {} from {}, but {} gone on to {}",
                     scene.subject({orphan.receiver}, "waits", ""), scene.call_name(orphan.receiver),
                     from.tag ? fmt::format("tag {}", *from.tag) : "any tag",
                     from.peer ? sender : "MPI_ANY_SOURCE",
                     from.peer ? sender + " has" : "the possible senders have", collective);
}

std::string others_text(const Scene& scene, const Indices& culprits) {
  const Indices others = without(scene.waiting, culprits);
  if (others.empty()) return "";
  return fmt::format("; {} more {} for {}", grouped(std::ssize(others)),
                     others.size() == 1 ? "waits" : "wait", culprits.size() == 1 ? "it" : "them");
}

}  // namespace

Indices silent_senders(const Scene& scene, Index receiver, const Operation& receive) {
  const RankState& rank = scene.world[receiver];
  const Membership* view = scene.groups.view(receiver, receive.on);
  if (!receive.from || receive.from->peer || view == nullptr || rank.overflowed("channels")) return {};
  Indices heard;
  for (const Channel& channel : rank.mpi()->channels) {
    const bool fits = channel.on == receive.on && channel.tag == receive.from->tag.value_or(channel.tag);
    const auto sender =
        fits && channel.received > 0 ? scene.groups.peer(receiver, receive.on, channel.peer) : std::nullopt;
    if (sender) heard.push_back(*sender);
  }
  heard = sorted_once(heard);
  const std::int64_t possible = view->remote_size > 0 ? view->remote_size : std::int64_t{view->size} - 1;
  if (heard.empty() || std::ssize(heard) * 2 <= possible) return {};
  Indices senders;
  for (const Seat& seat : scene.groups.seats(receive.on)) {
    if (seat.index != receiver && (seat.view->side != 0) == peers_side(*view)) senders.push_back(seat.index);
  }
  return without(senders, heard);
}

Ruling unmatched_message(const Scene& scene) {
  Orphans orphans(scene);
  std::optional<Orphan> first;
  Indices receivers;
  Indices culprits;
  Indices silent;
  for (const Index index : scene.knotted) {
    for (const Operation* operation : scene.waits[index].open) {
      const auto orphan = orphans.of(index, *operation);
      if (!orphan) continue;
      if (!first) first = orphan;
      receivers.push_back(index);
      culprits.push_back(index);
      if (!operation->from->peer) {
        std::ranges::copy(silent_senders(scene, index, *operation), std::back_inserter(silent));
        break;
      }
      culprits.push_back(orphan->sender);
    }
  }
  if (!first) return std::nullopt;
  culprits.insert(culprits.end(), silent.begin(), silent.end());
  Verdict verdict{.kind = Kind::unmatched_message,
                  .culprits = sorted_once(culprits),
                  .summary = orphan_text(scene, *first) + ".",
                  .details = near_misses(scene, sorted_once(receivers))};
  if (!silent.empty())
    verdict.summary += fmt::format(" Only {} never sent one.", scene.named(sorted_once(silent)));
  return verdict;
}

Ruling deadlock(const Scene& scene) {
  const Indices& cycle = scene.knotted;
  if (cycle.empty()) return std::nullopt;
  const std::string alone = "waits for itself in " + scene.call_name(cycle.front());
  return Verdict{
      .kind = Kind::deadlock,
      .culprits = cycle,
      .summary = scene.subject(cycle, alone, "wait for each other") + others_text(scene, cycle) + ".",
      .details = near_misses(scene, cycle)};
}

}  // namespace hangsight::diagnosis
