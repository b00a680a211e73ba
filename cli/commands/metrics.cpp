// Prometheus's text format. All are gauges, since retention makes each of them fall.
#include "commands/metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "render/terminal.h"
#include "store/questions.h"

namespace hangsight {
namespace {

constexpr double seconds_per_hour = 3600;

std::string label(std::string_view name, std::string_view value) {
  std::string escaped;
  for (const char byte : tame(value)) {
    if (byte == '\\' || byte == '"') escaped += '\\';
    escaped += byte;
  }
  return fmt::format(R"({{{}="{}"}})", name, escaped);
}

std::string heading(std::string_view name, std::string_view help) {
  return fmt::format("# HELP hangsight_{0} {1}\n# TYPE hangsight_{0} gauge\n", name, help);
}

std::string gauge(std::string_view name, std::string_view help, std::int64_t value) {
  return heading(name, help) + fmt::format("hangsight_{} {}\n", name, value);
}

// Every name of the enum has its series from the start, so that its first incident shows as a rise.
template <Named E, class Figure>
std::string gauges(std::string_view name, std::string_view help, std::string_view by,
                   const std::vector<Total>& totals, Figure figure) {
  std::string text = heading(name, help);
  for (const std::string_view group : names(E{})) {
    const auto found = std::ranges::find(totals, group, &Total::group);
    text += fmt::format("hangsight_{}{} {}\n", name, label(by, group),
                        std::invoke(figure, found == totals.end() ? Total{} : *found));
  }
  return text;
}

template <class Figure>
std::string node_gauges(std::string_view name, std::string_view help, const std::vector<NodeRecord>& nodes,
                        Figure figure) {
  std::string text = heading(name, help);
  for (const NodeRecord& node : nodes) {
    text += fmt::format("hangsight_{}{} {}\n", name, label("node", node.node), std::invoke(figure, node));
  }
  return text;
}

std::string metrics_text(const Metrics& metrics) {
  const auto lost = [](const Total& total) { return total.core_hours_lost * seconds_per_hour; };
  const auto saved = [](const Total& total) { return total.core_hours_saved * seconds_per_hour; };
  const auto suspect = [](const NodeRecord& node) { return node.standing == Standing::suspect ? 1 : 0; };
  return gauges<Kind>("incidents", "Stored incidents.", "kind", metrics.kinds, &Total::incidents) +
         gauges<Kind>("lost_core_seconds", "Core time that stored incidents lost.", "kind", metrics.kinds,
                      lost) +
         gauges<Kind>("saved_core_seconds", "Core time that ending them saved, at most.", "kind",
                      metrics.kinds, saved) +
         gauges<Action>("actions", "Stored incidents by what was done.", "action", metrics.actions,
                        &Total::incidents) +
         gauge("open_incidents", "Stalls that still last.", metrics.open) +
         gauge("runs", "Stored runs, with or without an incident.", metrics.runs) +
         gauge("database_bytes", "Size of the database.", metrics.database_bytes) +
         node_gauges("node_blamed", "Stored incidents whose culprit was on the node.", metrics.nodes,
                     &NodeRecord::blamed) +
         node_gauges("node_suspect", "1 if the node is blamed more than chance explains.", metrics.nodes,
                     suspect);
}

}  // namespace

Result<int> metrics_command(const Session& session) {
  return session.ask<Metrics>("metrics", NodesQuestion{}).map(metrics_text).and_then(print_text).map([] {
    return 0;
  });
}

}  // namespace hangsight
