#include "render/summary_page.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <kainjow/mustache.hpp>

#include "codec/public_json.h"
#include "core/text.h"
#include "render/terminal.h"

namespace hangsight {
namespace {

using kainjow::mustache::data;
using kainjow::mustache::list;
using kainjow::mustache::object;

constexpr std::size_t most_nodes = 10;
constexpr std::size_t most_weeks = 156;

// Mustache escapes all that goes into it.
constexpr const char* page_markup = R"html(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Hangsight summary</title>
<style>
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --rule: #dde1e7; --text: #1b2129;
  --faint: #5b6673; --bar: #0b62a8; --alarm: #c62828; }
@media (prefers-color-scheme: dark) { :root { --page: #0f1318; --card: #181e26; --rule: #2d3743;
  --text: #e3e8ee; --faint: #98a4b3; --bar: #6cb8f5; --alarm: #ff7b72; } }
body { max-width: 1000px; margin: auto; padding: 8px 20px; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; }
section { margin-bottom: 14px; padding: 16px 22px; border: 1px solid var(--rule); border-radius: 10px;
  background: var(--card); overflow-x: auto; }
h1 { font-size: 23px; } h2 { margin: 0 0 12px; font-size: 16px; }
small, th, .axis { color: var(--faint); font-size: 13px; font-weight: 400; }
.figures { display: flex; flex-wrap: wrap; gap: 8px 56px; } .figures b { display: block; font-size: 28px; }
.trend { display: flex; align-items: end; gap: 2px; height: 180px; border-bottom: 1px solid var(--rule); }
.trend div { flex: 1; background: var(--bar); border-radius: 2px 2px 0 0; }
.axis { display: flex; justify-content: space-between; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 8px; border-bottom: 1px solid var(--rule); text-align: right; }
th:first-child, td:first-child { text-align: left; }
.suspect { color: var(--alarm); font-weight: 700; } summary { margin-top: 8px; cursor: pointer; }
</style>
<h1>Hangsight summary <small>{{scope}}</small></h1>
{{#all}}<section class="figures"><div><b>{{incidents}}</b>incidents</div><div><b>{{lost}}</b>core-hours lost</div>
<div><b>{{saved}}</b>core-hours saved, at most</div></section>{{/all}}
{{#trend}}<section><h2>Incidents by week <small>the highest is {{peak}}</small></h2>
<div class="trend" role="img" aria-label="Incidents by week; the table below has the figures">
{{#weeks}}<div style="height: {{height}}%" title="{{group}}: {{incidents}}"></div>{{/weeks}}</div>
<div class="axis"><span>{{first}}</span><span>{{last}}</span></div>
<details><summary>Figures</summary><table><tr><th>Week<th>Incidents<th>Core-hours lost<th>Saved
{{#weeks}}<tr><td>{{group}}<td>{{incidents}}<td>{{lost}}<td>{{saved}}{{/weeks}}</table></details></section>{{/trend}}
{{#admin}}<section><h2>Nodes <small>most suspect first</small></h2>
<table><tr><th>Node<th>Verdict<th>Runs<th>Blamed<th>Users<th>Programs<th>Score
{{#nodes}}<tr class="{{verdict}}"><td>{{node}}<td>{{verdict}}<td>{{runs}}<td>{{blamed}}<td>{{users}}
<td>{{programs}}<td>{{score}}{{/nodes}}</table>{{^nodes}}<p>No node has been blamed.{{/nodes}}</section>{{/admin}}
<section><h2>Kinds</h2><table><tr><th>Kind<th>Incidents<th>Core-hours lost<th>Saved
{{#kinds}}<tr><td>{{group}}<td>{{incidents}}<td>{{lost}}<td>{{saved}}{{/kinds}}</table></section>
</html>
)html";

data figures_of(const Total& total) {
  return object{{"group", tame(total.group)},
                {"incidents", grouped(total.incidents)},
                {"lost", grouped(std::llround(total.core_hours_lost))},
                {"saved", grouped(std::llround(total.core_hours_saved))}};
}

std::string week_before(const std::string& monday) {
  std::tm date{};
  strptime(monday.c_str(), "%F", &date);
  return utc_text(WallTime(std::chrono::seconds(timegm(&date))) - std::chrono::weeks(1)).substr(0, 10);
}

// A week with no incident has no total, yet it needs its place in the trend.
std::vector<Total> latest_weeks(const std::vector<Total>& totals) {
  std::vector<Total> weeks;
  for (std::string monday = totals.back().group; monday >= totals.front().group && weeks.size() < most_weeks;
       monday = week_before(monday)) {
    const auto found = std::ranges::find(totals, monday, &Total::group);
    weeks.insert(weeks.begin(), found == totals.end() ? Total{.group = monday} : *found);
  }
  return weeks;
}

data trend_of(const std::vector<Total>& totals) {
  if (totals.empty()) return false;
  const std::vector<Total> weeks = latest_weeks(totals);
  std::int64_t peak = 1;
  for (const Total& week : weeks) peak = std::max(peak, week.incidents);
  list bars;
  for (const Total& week : weeks) {
    const double height = 100.0 * static_cast<double>(week.incidents) / static_cast<double>(peak);
    bars.emplace_back(figures_of(week)).set("height", fmt::format("{:.1f}", height));
  }
  return object{
      {"weeks", bars}, {"peak", grouped(peak)}, {"first", weeks.front().group}, {"last", weeks.back().group}};
}

data nodes_of(const std::vector<NodeRecord>& records) {
  list nodes;
  for (const NodeRecord& record : records) {
    if (nodes.size() >= most_nodes && record.standing != Standing::suspect) break;
    nodes.emplace_back(object{{"node", tame(record.node)},
                              {"verdict", std::string(name_of(record.standing))},
                              {"runs", grouped(record.runs)},
                              {"blamed", grouped(record.blamed)},
                              {"users", grouped(record.users)},
                              {"programs", grouped(record.programs)},
                              {"score", fmt::format("{:.1f}", record.score)}});
  }
  return object{{"nodes", nodes}};
}

}  // namespace

std::string summary_page(const SummaryPage& page) {
  list kinds;
  kinds.reserve(page.kinds.size());
  for (const Total& kind : page.kinds) kinds.push_back(figures_of(kind));
  const object contents{{"scope", page.scope},
                        {"all", figures_of(page.weeks.all)},
                        {"trend", trend_of(page.weeks.groups)},
                        {"admin", page.nodes ? nodes_of(*page.nodes) : data(false)},
                        {"kinds", kinds}};
  return kainjow::mustache::mustache(page_markup).render(contents);
}

}  // namespace hangsight
