// A job's text reaches the page only as JSON, which its scripts only ever turn into text nodes.
#include "render/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "codec/json.h"
#include "core/stack_tree.h"
#include "render/communicators.h"
#include "render/phrases.h"
#include "render/rank_map.h"
#include "render/report.h"
#include "render/terminal.h"
#include "render/timeline.h"

namespace hangsight {
namespace {

Json tamed(const std::vector<std::string>& lines) {
  Json list = Json::array();
  for (const std::string& line : lines) list.push_back(tame(line));
  return list;
}

Json facts_json(const Incident& incident) {
  Json facts = Json::array();
  const auto add = [&](const char* name, std::string_view value) {
    if (!value.empty()) facts.push_back(Json::array({name, tame(value)}));
  };
  add("Size", extent_of(incident));
  add("Program", incident.program.executable);
  add("MPI", incident.program.mpi);
  add("Partition", incident.job.partition);
  add("Account", incident.job.account);
  add("Signature", incident.finding.signature);
  return facts;
}

Json drawn_parties(const std::vector<Party>& parties) {
  Json list = Json::array();
  for (const Party& party : parties) {
    std::vector<std::uint32_t> awaited = party.waits_for;
    std::erase_if(awaited, [&](std::uint32_t index) { return index >= parties.size(); });
    list.push_back({{"who", tame(who_of(party))},
                    {"doing", tame(party.doing)},
                    {"where", tame(party.where)},
                    {"culprit", party.culprit},
                    {"waitsFor", awaited}});
  }
  return list;
}

// Rows in place of objects, since there can be one for each frame of each rank.
Json drawn_tree(const StackTree& tree) {
  Json rows = Json::array();
  for (const StackNode& node : tree) {
    const std::string aside = node.busy_below.empty() ? source_of(node) : "changing below " + node.busy_below;
    rows.push_back(Json::array({name_of(node.place.role), tame(node.place.name), tame(aside),
                                node.ranks.text(), node.ranks.size(), node.culprit, node.children}));
  }
  return rows;
}

Json map_json(const Report& report, const ObjectLabels& labels) {
  Json nodes = Json::array();
  Json deeds = Json::array();
  std::map<std::pair<std::string, std::string>, std::size_t> index;
  for (const auto& [node, ranks] : rank_map(report, labels)) {
    Json cells = Json::array();
    for (const MappedRank& rank : ranks) {
      const auto [found, fresh] = index.try_emplace({rank.state, rank.doing}, index.size());
      if (fresh) deeds.push_back(tamed({rank.state, rank.doing}));
      cells.push_back(
          Json::array({rank.rank, found->second, report.incident.finding.culprits.contains(rank.rank)}));
    }
    nodes.push_back(Json::array({tame(node), std::move(cells)}));
  }
  return {{"nodes", std::move(nodes)}, {"deeds", std::move(deeds)}};
}

Json objects_json(const Snapshot& snapshot, const ObjectLabels& labels) {
  Json list = Json::array();
  for (const SharedObject& object : shared_objects(snapshot, labels)) {
    list.push_back(
        {{"cells", tamed({object.label, object.members.brief(), object.origin, object.collectives})},
         {"uneven", object.uneven}});
  }
  return list;
}

Json timeline_json(const Report& report) {
  Json list = Json::array();
  for (const Moment& moment : timeline_of(report)) {
    list.push_back(
        {{"time", local_time_text(moment.time)}, {"what", tame(moment.what)}, {"fault", moment.fault}});
  }
  return list;
}

Json page_json(const Report& report) {
  const auto& [incident, snapshot, recurrence] = report;
  const Finding& finding = incident.finding;
  const ObjectLabels labels(snapshot);
  return {{"title", title_of(incident)},
          {"job", tame(job_text(incident.job))},
          {"facts", facts_json(incident)},
          {"verdict", verdict_of(finding)},
          {"tone", finding.kind == Kind::none ? "none" : name_of(finding.certainty)},
          {"summary", tame(finding.summary)},
          {"outcome", tame(outcome_of(incident))},
          {"recurrence", tame(recurrence)},
          {"userAdvice", tame(finding.user_advice)},
          {"adminAdvice", tame(finding.admin_advice)},
          {"details", tamed(finding.details)},
          {"doubts", tamed(finding.doubts)},
          {"gaps", tamed(gap_lines(snapshot))},
          {"output", tamed(output_lines(snapshot))},
          {"parties", drawn_parties(finding.parties)},
          {"map", map_json(report, labels)},
          {"foldedTree", drawn_tree(folded_tree(snapshot, finding.culprits))},
          {"fullTree", drawn_tree(full_tree(snapshot, finding.culprits))},
          {"objects", objects_json(snapshot, labels)},
          {"timeline", timeline_json(report)}};
}

std::string replaced(std::string_view text, char letter, std::string_view replacement) {
  std::string result;
  for (const char each : text) {
    if (each == letter) {
      result += replacement;
    } else {
      result += each;
    }
  }
  return result;
}

std::string as_element_text(std::string_view text) {
  return replaced(replaced(text, '&', "&amp;"), '<', "&lt;");
}

}  // namespace

std::string report_page(const Report& report) {
  std::string page;
  std::string_view rest = page_template();
  // In one pass, so that a job's text is never searched for slots.
  const auto fill = [&](std::string_view slot, const std::string& value) {
    const std::size_t at = rest.find(slot);
    page.append(rest.substr(0, at)).append(value);
    rest.remove_prefix(at + slot.size());
  };
  const Incident& incident = report.incident;
  fill("{{title}}",
       as_element_text(tame(fmt::format("{}: {}, {}", title_of(incident), name_of(incident.finding.kind),
                                        job_text(incident.job)))));
  fill("{{text}}", as_element_text(report_text(report)));
  fill("{{data}}", replaced(json_text(page_json(report)), '<', "\\u003c"));
  return page.append(rest);
}

}  // namespace hangsight
