#include "commands/summary.h"

#include <fmt/core.h>

#include <cmath>

#include "commands/period.h"
#include "core/spelling.h"
#include "core/text.h"
#include "os/clocks.h"
#include "os/files.h"
#include "render/summary_page.h"

namespace hangsight {
namespace {

PublicRow figures_of(const Total& total) {
  return {{"incidents", total.incidents},
          {"core_hours_lost", total.core_hours_lost},
          {"core_hours_saved", total.core_hours_saved}};
}

PublicRow row_of(Grouping by, const Total& total) {
  PublicRow row = figures_of(total);
  row.insert(row.begin(), {std::string(name_of(by)), total.group});
  return row;
}

std::string scope_of(const Summary& summary, const Period& period) {
  const std::string when = period_text(period);
  return fmt::format("{}{}{}", summary.own_only ? "your own jobs" : "all jobs", when.empty() ? "" : ", ",
                     when);
}

Result<int> write_page(const Session& session, const Period& period, const std::string& path) {
  const auto summary_by = [&](Grouping by) {
    return session.ask<Summary>("summary", SummaryQuestion{by, period.since, period.until});
  };
  const auto weeks = summary_by(Grouping::week);
  if (!weeks) return failure(weeks.error());
  const auto kinds = summary_by(Grouping::kind);
  if (!kinds) return failure(kinds.error());
  SummaryPage page{.scope = scope_of(*weeks, period), .weeks = *weeks, .kinds = kinds->groups};
  if (!weeks->own_only) {
    auto ranking = session.ask<NodeRanking>("nodes", NodesQuestion{period.since});
    if (!ranking) return failure(ranking.error());
    page.nodes = std::move(ranking->nodes);
  }
  return replace_file(path, summary_page(page)).map([] { return 0; });
}

}  // namespace

Result<int> summary_command(const Session& session, const SummaryOptions& options) {
  const auto period = parse_period(options.start, options.end, wall_now());
  if (!period) return failure(period.error());
  const auto grouping = index_of_word(options.by, names(Grouping{}), "grouping");
  if (!grouping) return failure("--by: " + grouping.error());
  if (!options.html.empty()) return write_page(session, *period, options.html);
  const auto by = static_cast<Grouping>(*grouping);
  const auto summary = session.ask<Summary>("summary", SummaryQuestion{by, period->since, period->until});
  if (!summary) return failure(summary.error());
  Table table{.name = "groups", .blank = row_of(by, {}), .beside = figures_of(summary->all)};
  table.beside.push_back({"by", std::string(name_of(by))});
  for (const Total& total : summary->groups) table.rows.push_back(row_of(by, total));
  const Total& all = summary->all;
  if (all.incidents == 0) {
    table.notes = fmt::format("No incidents match: {}.\n", scope_of(*summary, *period));
  } else if (options.style.for_people()) {
    table.notes =
        fmt::format("In {}: {} incident{}, {} core-hours lost and up to {} saved.\n",
                    scope_of(*summary, *period), grouped(all.incidents), all.incidents == 1 ? "" : "s",
                    grouped(std::llround(all.core_hours_lost)), grouped(std::llround(all.core_hours_saved)));
  }
  return print_table(table, options.style);
}

}  // namespace hangsight
