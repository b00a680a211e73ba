// Facts around a verdict that help a reader, and decide nothing.
#include <fmt/core.h>

#include <algorithm>

#include "core/diagnosis/explain.h"
#include "core/diagnosis/threads.h"

namespace hangsight::diagnosis {
namespace {

constexpr std::size_t most_machine_lines = 5;
// In percent. Below this, a node is merely busy.
constexpr double heavy_pressure = 10;

void add_culprit_lines(const Scene& scene, Index index, Lines& lines) {
  const RankState& rank = scene.world[index];
  const Thread* blocked = thread_blocked_on_file(rank);
  if (blocked != nullptr && blocked->file && !blocked->file->mount.empty()) {
    lines.push_back(fmt::format("The file is on {}.", shortened(blocked->file->mount)));
  }
  if (blocked != nullptr && blocked->file) {
    const Indices holders = scene.world.where([&](const RankState& other) {
      return other.process->pid == blocked->file->lock_holder_pid &&
             other.process->node == rank.process->node;
    });
    if (!holders.empty()) lines.push_back(scene.subject(holders, "holds the lock.", "hold the lock."));
  }
  const Thread* thread = rank.thread();
  if (thread != nullptr && thread->activity == Activity::disk && !thread->wait_channel.empty()) {
    lines.push_back(fmt::format("{} in the kernel, in {}.", scene.subject({index}, "sleeps", ""),
                                shortened(thread->wait_channel)));
  }
}

void add_network_line(const Scene& scene, Lines& lines) {
  const Indices losing =
      scene.world.where([](const RankState& rank) { return rank.process->retransmissions > 0; });
  if (losing.empty()) return;
  const Process& first = *scene.world[losing.front()].process;
  const std::string route =
      first.failing_peers.empty()
          ? ""
          : fmt::format(", as from {} to {}", shortened(first.node), shortened(listed(first.failing_peers)));
  lines.push_back(
      fmt::format("TCP data of {} is sent again and again with no answer{}.", scene.named(losing), route));
}

void add_node_lines(const NodeEvidence& node, Kind kind, Lines& lines) {
  const std::string name = shortened(node.node);
  if (node.memory_pressure >= heavy_pressure) {
    lines.push_back(
        fmt::format("{} is short of memory: its tasks stall {:.0f}% of the time, with {} MB available.", name,
                    *node.memory_pressure, node.available_memory_kb / 1024));
  }
  if (node.io_pressure >= heavy_pressure) {
    lines.push_back(fmt::format("Tasks on {} stall on I/O {:.0f}% of the time.", name, *node.io_pressure));
  }
  if (kind == Kind::crash && node.oom_kills > 0) {
    lines.push_back(fmt::format("OOM kills on {} since it booted: {}.", name, node.oom_kills));
  }
  if (!machine_may_be_at_fault(kind)) return;
  for (const FabricPort& port : node.ports) {
    if (port.state == "ACTIVE" && port.errors == 0 && port.link_downs == 0) continue;
    lines.push_back(fmt::format("Port {} of {} is {}; errors: {}, link failures: {}.", shortened(port.name),
                                name, shortened(port.state), port.errors, port.link_downs));
  }
}

}  // namespace

Lines lineage_lines(const Scene& scene, const std::vector<Party>& parties) {
  constexpr std::size_t most_requests = 2;
  std::vector<ObjectId> objects;
  for (const Party& party : parties) {
    const auto index = scene.world.find(party.ranks.first());
    if (!index) continue;
    const std::vector<const Operation*>& open = scene.waits[*index].open;
    for (const Operation* operation : std::span(open).first(std::min(open.size(), most_requests))) {
      objects.push_back(operation->on);
    }
    for (const ThreadCall& call : scene.world[*index].calls) {
      if (!operations_of(call).empty()) objects.push_back(operations_of(call).front().on);
    }
  }
  const std::string lineage = scene.labels.lineage(objects);
  return lineage.empty() ? Lines{} : Lines{lineage};
}

Lines window_lock_lines(const Scene& scene, const Verdict& verdict) {
  constexpr std::size_t most_holders = 3;
  Lines lines;
  for (const Index index : verdict.culprits) {
    const RankState& rank = scene.world[index];
    if (lines.size() == most_holders) break;
    // In a flush or an unlock, it may still be waiting for that lock.
    if (!rank.mpi() || rank.mpi()->locks.empty() || rank.is_in(Pattern::one_sided)) continue;
    lines.push_back(fmt::format("{} the lock of {}.", scene.subject({index}, "holds", ""),
                                describe(rank.mpi()->locks.front(), scene.labels)));
  }
  return lines;
}

Lines machine_lines(const Scene& scene, const Verdict& verdict) {
  Lines lines;
  if (!verdict.culprits.empty()) add_culprit_lines(scene, verdict.culprits.front(), lines);
  add_network_line(scene, lines);
  const Lines suspects = scene.world.nodes_of(verdict.culprits);
  for (const NodeEvidence& node : scene.snapshot.nodes) {
    if (lines.size() < most_machine_lines && std::ranges::binary_search(suspects, node.node)) {
      add_node_lines(node, verdict.kind, lines);
    }
  }
  lines.resize(std::min(lines.size(), most_machine_lines));
  return lines;
}

}  // namespace hangsight::diagnosis
