#include "core/diagnosis/messages.h"

#include <algorithm>
#include <limits>

namespace hangsight::diagnosis {
namespace {

auto key_of(const Flow& flow) { return std::tuple(flow.receiver, flow.on, flow.tag, flow.source); }

}  // namespace

Messages::Messages(const World& world, const Groups& groups) {
  count_flows(world, groups);
  for (Index index = 0; index < world.size(); ++index) {
    if (!world[index].mpi()) continue;
    for (const Operation& request : world[index].mpi()->pending) post(index, request);
    for (const ThreadCall& call : world[index].calls) post(index, call.operation);
  }
}

void Messages::count_flows(const World& world, const Groups& groups) {
  const auto each_channel = [&](auto visit) {
    for (Index index = 0; index < world.size(); ++index) {
      if (!world[index].mpi()) continue;
      for (const Channel& channel : world[index].mpi()->channels) visit(index, channel);
    }
  };
  each_channel([&](Index sender, const Channel& channel) {
    if (channel.sent == 0) return;
    const auto receiver = groups.peer(sender, channel.on, channel.peer);
    const auto source = groups.own_rank(sender, channel.on);
    if (receiver && source)
      flows_.push_back({*receiver, channel.on, channel.tag, *source, sender, channel.sent});
  });
  std::ranges::sort(flows_, {}, key_of);
  each_channel([&](Index receiver, const Channel& channel) {
    const std::tuple key(receiver, channel.on, channel.tag, channel.peer);
    const auto flow = std::ranges::lower_bound(flows_, key, {}, key_of);
    if (flow != flows_.end() && key_of(*flow) == key)
      flow->unclaimed -= std::min(flow->unclaimed, channel.received);
  });
  std::erase_if(flows_, [](const Flow& flow) { return flow.unclaimed == 0; });
}

void Messages::post(Index receiver, const Operation& operation) {
  if (operation.pattern != Pattern::message || !operation.from) return;
  Receives& alike = receives_[{receiver, operation.on, *operation.from}];
  // Once one of its kind has found nothing, the later ones need not look.
  if (alike.posted++ > alike.matched) return;
  if (const auto found = find_unclaimed(receiver, operation.on, *operation.from)) {
    --flows_[*found].unclaimed;
    ++alike.matched;
  }
}

std::optional<std::size_t> Messages::find_unclaimed(Index receiver, ObjectId on, const Envelope& from) const {
  using Limits = std::numeric_limits<std::int32_t>;
  const auto bound = [&](std::int32_t limit) {
    return std::tuple(receiver, on, from.tag.value_or(limit), from.tag ? from.peer.value_or(limit) : limit);
  };
  const auto first = std::ranges::lower_bound(flows_, bound(Limits::min()), {}, key_of);
  const auto last = std::ranges::upper_bound(flows_, bound(Limits::max()), {}, key_of);
  const auto found = std::find_if(first, last, [&](const Flow& flow) {
    return flow.unclaimed > 0 && flow.source == from.peer.value_or(flow.source);
  });
  return found == last ? std::nullopt : std::optional<std::size_t>(found - flows_.begin());
}

Receives Messages::receives(Index receiver, ObjectId on, const Envelope& from) const {
  const auto found = receives_.find({receiver, on, from});
  return found == receives_.end() ? Receives{} : found->second;
}

bool Messages::has_unclaimed(Index receiver, ObjectId on, const Envelope& from) const {
  return find_unclaimed(receiver, on, from).has_value();
}

std::span<const Flow> Messages::flows_to(Index receiver) const {
  const auto range = std::ranges::equal_range(flows_, receiver, {}, &Flow::receiver);
  return {range.begin(), range.end()};
}

}  // namespace hangsight::diagnosis
