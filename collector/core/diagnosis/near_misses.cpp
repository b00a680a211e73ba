// Messages that would match but for one argument.
#include <fmt/core.h>

#include <algorithm>

#include "core/diagnosis/explain.h"
#include "core/text.h"

namespace hangsight::diagnosis {
namespace {

constexpr std::size_t most_lines = 3;
constexpr std::size_t most_ranks_examined = 64;

std::string tag_text(const Envelope& envelope) {
  return envelope.tag ? fmt::format("tag {}", *envelope.tag) : "any tag";
}

int differences(const Flow& flow, const Operation& receive, std::optional<Index> wanted_sender) {
  return (flow.on != receive.on ? 1 : 0) + (flow.tag != receive.from->tag.value_or(flow.tag) ? 1 : 0) +
         (flow.sender != wanted_sender.value_or(flow.sender) ? 1 : 0);
}

bool is_counted(const Scene& scene, Index index) {
  return scene.world[index].mpi() && scene.world[index].mpi()->overflows.empty();
}

std::string stray_message(const Scene& scene, Index receiver, const Operation& receive) {
  const auto& peer = receive.from->peer;
  const auto sender = peer ? scene.groups.peer(receiver, receive.on, *peer) : std::nullopt;
  for (const Flow& flow : scene.messages.flows_to(receiver)) {
    if (flow.unclaimed == 0 || differences(flow, receive, sender) != 1 || !is_counted(scene, flow.sender))
      continue;
    const bool elsewhere = flow.on != receive.on;
    return fmt::format("{} for {}{}{}; {} sent it tag {}{}, which was never received.",
                       scene.subject({receiver}, "waits", ""), tag_text(*receive.from),
                       sender ? " from " + scene.named({*sender}) : "",
                       elsewhere ? " on " + scene.labels.label(receive.on) : "", scene.named({flow.sender}),
                       flow.tag, elsewhere ? " on " + scene.labels.label(flow.on) : "");
  }
  return "";
}

std::string misaddressed_message(const Scene& scene, Index receiver, const Operation& receive) {
  const Envelope& from = *receive.from;
  const auto sender = from.peer ? scene.groups.peer(receiver, receive.on, *from.peer) : std::nullopt;
  if (!sender || !is_counted(scene, *sender)) return "";
  for (const Channel& channel : scene.world[*sender].mpi()->channels) {
    if (channel.on != receive.on || channel.tag != from.tag) continue;
    const auto other = scene.groups.peer(*sender, channel.on, channel.peer);
    if (!other || other == receiver || !is_counted(scene, *other)) continue;
    if (!scene.messages.has_unclaimed(*other, receive.on, from)) continue;
    return fmt::format("{} for {} from {}, which sent that tag to {}, where it was never received.",
                       scene.subject({receiver}, "waits", ""), tag_text(from), scene.named({*sender}),
                       scene.named({*other}));
  }
  return "";
}

std::string unwanted_send(const Scene& scene, Index sender, const Operation& send) {
  const auto receiver = send.to->peer ? scene.groups.peer(sender, send.on, *send.to->peer) : std::nullopt;
  if (!receiver || !send.bytes || !is_counted(scene, *receiver)) return "";
  return fmt::format("{} {} bytes with {} to {}, which has posted no receive for them.",
                     scene.subject({sender}, "sends", ""), grouped(*send.bytes), tag_text(*send.to),
                     scene.named({*receiver}));
}

std::string near_miss(const Scene& scene, Index index, const Operation& operation) {
  if (!is_counted(scene, index)) return "";
  if (operation.from) {
    const std::string stray = stray_message(scene, index, operation);
    return stray.empty() ? misaddressed_message(scene, index, operation) : stray;
  }
  return operation.to && operation.pattern == Pattern::message ? unwanted_send(scene, index, operation) : "";
}

}  // namespace

Lines near_misses(const Scene& scene, const Indices& ranks) {
  Lines lines;
  for (const Index index : std::span(ranks).first(std::min(ranks.size(), most_ranks_examined))) {
    for (const Operation* operation : scene.waits[index].open) {
      std::string line = near_miss(scene, index, *operation);
      if (line.empty()) continue;
      lines.push_back(std::move(line));
      break;
    }
    if (lines.size() == most_lines) break;
  }
  return lines;
}

}  // namespace hangsight::diagnosis
