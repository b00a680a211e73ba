#include "commands/nodes.h"

#include <fmt/core.h>

#include <algorithm>

#include "commands/period.h"
#include "core/text.h"
#include "os/clocks.h"
#include "render/terminal.h"
#include "store/questions.h"

namespace hangsight {
namespace {

constexpr std::size_t most_for_people = 20;

// It is printed to be pasted into root's shell, so a name that a shell would interpret gets none.
std::string drain_command(const NodeRecord& record) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  if (record.standing != Standing::suspect || record.node.find_first_not_of(plain) != std::string::npos)
    return "";
  return fmt::format(R"(scontrol update NodeName={} State=DRAIN Reason="hangsight: blamed in {} of {} runs")",
                     record.node, record.blamed, record.runs);
}

PublicRow row_of(const NodeRecord& record) {
  return {{"node", record.node},
          {"verdict", std::string(name_of(record.standing))},
          {"runs", record.runs},
          {"blamed", record.blamed},
          {"plausible", record.plausible},
          {"users", record.users},
          {"programs", record.programs},
          {"weight", record.weight},
          {"expected", record.expected},
          {"score", record.score},
          {"last_seen", record.last ? PublicField::Value(*record.last) : std::monostate{}},
          {"drain_command", drain_command(record)}};
}

std::string advice_on(const std::vector<NodeRecord>& nodes, const Period& period) {
  if (nodes.empty())
    return fmt::format("No node has been blamed{}{}.\n", period.since ? " " : "", period_text(period));
  std::string commands;
  for (const NodeRecord& record : nodes) {
    if (const std::string command = drain_command(record); !command.empty())
      commands += "  " + command + '\n';
  }
  if (!commands.empty()) return "To drain what is suspect:\n" + commands;
  const NodeRecord& first = nodes.front();
  if (first.standing == Standing::normal)
    return "No node is blamed more than its share of the work explains.\n";
  return fmt::format(
      "The evidence is too thin to drain any node. {} comes nearest (incidents: {}, users: {}).\n",
      tame(first.node), grouped(first.plausible), grouped(first.users));
}

}  // namespace

Result<int> nodes_command(const Session& session, const NodesOptions& options) {
  const auto period = parse_period(options.start, "", wall_now());
  if (!period) return failure(period.error());
  const auto ranking = session.ask<NodeRanking>("nodes", NodesQuestion{period->since});
  if (!ranking) return failure(ranking.error());
  Table table{.name = "nodes",
              .blank = row_of(NodeRecord{}),
              .default_format = "node,verdict,runs,blamed,plausible,users,programs,weight,expected,score"};
  for (const NodeRecord& record : ranking->nodes) {
    const bool enough = table.rows.size() >= most_for_people && record.standing != Standing::suspect;
    if (enough && options.style.for_people()) break;
    table.rows.push_back(row_of(record));
  }
  if (const std::size_t others = ranking->nodes.size() - table.rows.size(); others > 0) {
    table.notes =
        fmt::format("{} less suspect nodes are left out; --parsable2 and --json have all.\n", others);
  }
  table.notes += advice_on(ranking->nodes, *period);
  return print_table(table, options.style);
}

}  // namespace hangsight
