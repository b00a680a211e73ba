// Each filter has an index by time. The most telling filter is read newest first, one value at a time, and
// the others are checked on the way, so the work follows the length of the answer and not of the history.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text.h"
#include "store/answers/answers.h"
#include "store/incident_rows.h"

namespace hangsight {
namespace {

// SQLite 3.26 takes 999 arguments in one statement.
constexpr std::size_t most_arguments = 900;

// A condition on a row `t` of its filter's table.
struct Term {
  std::string sql;
  std::vector<SqlValue> arguments;
  std::string_view index;  // the clause that names its index, where SQLite would choose a worse one
};

// An incident passes if any term holds.
struct Filter {
  std::vector<Term> terms;
  std::string_view table = "incident";

  std::string_view incident_column() const { return table == "incident" ? "id" : "incident"; }
};

Filter any_of(std::string_view column, const std::vector<std::string>& values,
              std::string_view table = "incident") {
  Filter filter{.table = table};
  for (const std::string& value : values) filter.terms.push_back({fmt::format("t.{} = ?", column), {value}});
  return filter;
}

Filter job_filter(const std::vector<std::string>& jobs) {
  Filter filter = any_of("job", jobs);
  for (const std::string& job : jobs) {
    const auto number = number_in<std::uint32_t>(job);
    if (!number) continue;
    filter.terms.push_back({"t.job_number = ?", {to_sql(*number)}});
    // The labels that begin with "8123_" or "8123+". Each upper bound ends in the next character of ASCII.
    for (const auto& [mark, next] : {std::pair('_', '`'), std::pair('+', ',')}) {
      filter.terms.push_back(
          {"t.job >= ? AND t.job < ?", {job + mark, job + next}, "INDEXED BY incident_by_job"});
    }
  }
  return filter;
}

Filter user_filter(const std::vector<std::string>& users) {
  Filter filter = any_of("user", users);
  for (const std::string& user : users) {
    if (const auto uid = number_in<std::uint32_t>(user))
      filter.terms.push_back({"t.uid = ?", {to_sql(*uid)}});
  }
  return filter;
}

// Those that leave the fewest incidents come first. There is always at least one.
std::vector<Filter> filters_of(const ListQuestion& question, std::optional<std::uint32_t> owner) {
  Filter owned;
  if (owner) owned.terms.push_back({"t.uid = ?", {to_sql(*owner)}});
  const Filter nodes = any_of("node", question.nodes, "incident_node");
  const bool many_nodes = question.nodes.size() > 16;
  std::vector<Filter> filters{many_nodes ? nodes : Filter{},
                              job_filter(question.jobs),
                              any_of("name", question.names),
                              owned,
                              any_of("signature", question.signatures),
                              user_filter(question.users),
                              many_nodes ? Filter{} : nodes,
                              any_of("function", question.functions, "incident_function"),
                              any_of("program", question.programs),
                              any_of("account", question.accounts),
                              any_of("state", question.states),
                              any_of("kind", question.kinds),
                              any_of("partition", question.partitions),
                              any_of("trigger", question.triggers),
                              any_of("action", question.actions),
                              any_of("certainty", question.certainties)};
  std::erase_if(filters, [](const Filter& filter) { return filter.terms.empty(); });
  if (filters.empty()) filters.push_back({.terms = {{"1", {}}}});
  return filters;
}

// What the incident `i` must meet besides the first filter.
Term other_conditions(const std::vector<Filter>& filters, std::optional<WallTime> since) {
  Term all{"(i.state = 'open' OR max(i.detected, coalesce(i.ended, 0)) >= ?)",
           {to_sql(since.value_or(WallTime::min()))}};
  for (auto filter = filters.begin() + 1; filter != filters.end(); ++filter) {
    std::vector<std::string_view> terms;
    for (const Term& term : filter->terms) {
      terms.emplace_back(term.sql);
      all.arguments.insert(all.arguments.end(), term.arguments.begin(), term.arguments.end());
    }
    all.sql +=
        fmt::format(" AND EXISTS (SELECT 1 FROM {} t WHERE t.{} = i.id AND t.detected = i.detected AND ({}))",
                    filter->table, filter->incident_column(), fmt::join(terms, " OR "));
  }
  return all;
}

// No incident that was detected before this was still open at `since`.
WallTime earliest_detection(Db& db, std::optional<WallTime> since) {
  if (!since) return WallTime::min();
  const auto longest =
      db.first<std::int64_t>("SELECT ended - detected FROM incident ORDER BY ended - detected DESC LIMIT 1");
  const auto oldest_open = db.first<WallTime>("SELECT min(detected) FROM incident WHERE state = 'open'");
  const WallTime::duration margin(std::max<std::int64_t>(longest.value_or(0), 0));
  return std::min(*since - margin, oldest_open.value_or(*since));
}

using Matches = std::set<std::pair<WallTime, IncidentId>, std::greater<>>;

Matches newest_matches(Db& db, const ListQuestion& question, const Filter& leading, const Term& others,
                       std::size_t wanted) {
  Matches matches;
  WallTime earliest = earliest_detection(db, question.since);
  for (const Term& term : leading.terms) {
    std::vector<SqlValue> arguments = term.arguments;
    arguments.push_back(to_sql(earliest));
    arguments.push_back(to_sql(question.until.value_or(WallTime::max())));
    arguments.insert(arguments.end(), others.arguments.begin(), others.arguments.end());
    arguments.push_back(to_sql(wanted));
    Rows rows =
        db.query_with(fmt::format(R"(
        SELECT t.detected, t.{1} FROM {0} t {4} CROSS JOIN incident i ON i.id = t.{1}
        WHERE {2} AND t.detected BETWEEN ? AND ? AND {3} ORDER BY t.detected DESC, t.{1} DESC LIMIT ?)",
                                  leading.table, leading.incident_column(), term.sql, others.sql, term.index),
                      arguments);
    while (rows.next()) {
      const auto detected = rows.take<WallTime>();
      matches.emplace(detected, rows.take<IncidentId>());
      if (matches.size() > wanted) matches.erase(std::prev(matches.end()));
    }
    if (matches.size() == wanted) earliest = matches.rbegin()->first;
  }
  return matches;
}

}  // namespace

Result<IncidentList> list_incidents(Db& db, const Viewer& viewer, const ListQuestion& question) {
  const auto owner = question.own ? viewer.uid : confined_to(viewer);
  std::vector<Filter> filters = filters_of(question, owner);
  const Term others = other_conditions(filters, question.since);
  if (others.arguments.size() > most_arguments) {
    return failure("the filters have too many values between them; give one long list at a time");
  }
  const std::size_t limit = std::min(question.limit, most_listed);
  const Matches matches = newest_matches(db, question, filters.front(), others, limit + 1);
  IncidentList list{.cut = matches.size() > limit, .own_only = owner.has_value()};
  for (const auto& [detected, id] : matches) {
    if (list.incidents.size() < limit) list.incidents.push_back(read_outline(db, id));
  }
  return list;
}

}  // namespace hangsight
