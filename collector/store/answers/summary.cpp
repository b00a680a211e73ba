#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "codec/public_json.h"
#include "store/answers/answers.h"
#include "store/tallies.h"

namespace hangsight {
namespace {

using std::chrono::days;

// 1 January 1970 was a Thursday.
constexpr std::string_view monday_of_day = "day - (day + 3) % 7";

void add(Total& total, const Total& part) {
  total.incidents += part.incidents;
  total.core_hours_lost += part.core_hours_lost;
  total.core_hours_saved += part.core_hours_saved;
}

class Totals {
 public:
  Totals(Db& db, Grouping by) : db_(db), by_(by) {}

  // Both of these take a period without its end.
  void add_days(std::int64_t first, std::int64_t end) {
    collect(db_.query(fmt::format(R"(SELECT {}, sum(incidents), total(lost), total(saved) FROM day_tally
                                     WHERE facet = ? AND day >= ? AND day < ? GROUP BY 1)",
                                  weekly() ? monday_of_day : "value"),
                      weekly() ? Grouping::kind : by_, first, end));
  }
  void add_incidents(WallTime first, WallTime end, std::optional<std::uint32_t> owner) {
    collect(db_.query(
        fmt::format(R"(SELECT {}, count(*), total(core_hours_lost), total(core_hours_saved)
                                     FROM (SELECT *, detected / 86400000000 AS day FROM incident INDEXED BY {})
                                     WHERE detected >= ?1 AND detected < ?2 AND trigger <> 'manual' AND {}
                                     GROUP BY 1)",
                    weekly() ? monday_of_day : name_of(by_), owner ? "incident_by_uid" : "incident_by_time",
                    owner ? "uid = ?3" : "?3 IS NULL"),
        first, end, owner));
  }

  Summary summary() const {
    Summary summary;
    for (const auto& [group, total] : groups_) {
      summary.groups.push_back(total);
      add(summary.all, total);
    }
    if (!weekly()) std::ranges::stable_sort(summary.groups, std::greater{}, &Total::incidents);
    return summary;
  }

 private:
  bool weekly() const { return by_ == Grouping::week; }

  void collect(Rows rows) {
    while (rows.next()) {
      Total part;
      part.group = weekly() ? utc_text(WallTime(days(rows.take<std::int64_t>()))).substr(0, 10)
                            : rows.take<std::string>();
      rows.take_into(part.incidents, part.core_hours_lost, part.core_hours_saved);
      add(groups_.try_emplace(part.group, Total{.group = part.group}).first->second, part);
    }
  }

  Db& db_;
  Grouping by_;
  std::map<std::string, Total> groups_;
};

}  // namespace

Result<Summary> summarise(Db& db, const Viewer& viewer, const SummaryQuestion& question) {
  constexpr WallTime far_future(days(1'000'000));
  const WallTime first = std::clamp(question.since.value_or(WallTime{}), WallTime{}, far_future);
  const WallTime end = std::clamp(question.until.value_or(far_future), WallTime{}, far_future) + 1us;
  const WallTime whole_days_from = std::chrono::ceil<days>(first);
  const WallTime whole_days_end = std::chrono::floor<days>(end);
  Totals totals(db, question.by);
  // The tallies are of all users and of whole days. The rest is read from the incidents themselves.
  if (viewer.admin && whole_days_from < whole_days_end) {
    totals.add_incidents(first, whole_days_from, std::nullopt);
    totals.add_days(day_of(whole_days_from), day_of(whole_days_end));
    totals.add_incidents(whole_days_end, end, std::nullopt);
  } else {
    totals.add_incidents(first, end, confined_to(viewer));
  }
  Summary summary = totals.summary();
  summary.own_only = !viewer.admin;
  return summary;
}

Result<Metrics> measure(Db& db, const Viewer& viewer, const NodesQuestion& question) {
  if (!viewer.admin) return failure("metrics are for admins; 'hangsight summary' has your own figures");
  const auto figure = [&](const char* sql) { return db.first<std::int64_t>(sql).value_or(0); };
  return Metrics{.kinds = summarise(db, viewer, {.by = Grouping::kind})->groups,
                 .actions = summarise(db, viewer, {.by = Grouping::action})->groups,
                 .open = figure("SELECT count(*) FROM incident WHERE state = 'open'"),
                 .runs = figure("SELECT sum(runs) FROM run_tally"),
                 .database_bytes = figure("PRAGMA page_count") * figure("PRAGMA page_size"),
                 .nodes = rank_nodes(db, viewer, question)->nodes};
}

}  // namespace hangsight
