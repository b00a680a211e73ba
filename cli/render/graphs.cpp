#include "render/graphs.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/stack_trace.h"
#include "render/phrases.h"
#include "render/terminal.h"

namespace hangsight {
namespace {

std::string folded_line(const Outline& sample) {
  std::string line;
  for (const Place& place : sample) {
    std::string name = tame(place.role == PlaceRole::remark ? fmt::format("[{}]", place.name) : place.name);
    std::ranges::replace(name, ';', ':');  // the format has no escape for its separator
    if (!line.empty()) line += ';';
    line += name;
  }
  return line;
}

// Inside a quoted label, Graphviz reads backslash escapes and HTML entities.
std::string label_of(const std::vector<std::string>& lines) {
  std::string label;
  for (const std::string& line : lines) {
    if (line.empty()) continue;
    for (const char letter : tame(line)) {
      if (letter == '"' || letter == '\\') label += '\\';
      label += letter;
      if (letter == '&') label += "amp;";
    }
    label += "\\l";
  }
  return label;
}

}  // namespace

std::string folded_stacks(const Snapshot& snapshot, const std::optional<RankSet>& only) {
  std::map<std::string, std::size_t> counts;
  for_each_trace(snapshot, {.only = only}, [&](const ThreadTrace& trace) {
    for (const Outline& sample : trace.samples) ++counts[folded_line(sample)];
  });
  std::string text;
  for (const auto& [line, count] : counts) text += fmt::format("{} {}\n", line, count);
  return text;
}

std::string wait_graph_dot(const Incident& incident) {
  const std::vector<Party>& parties = incident.finding.parties;
  const std::string title =
      fmt::format("{}, {}: {}", title_of(incident), job_text(incident.job), verdict_of(incident.finding));
  std::string text = fmt::format(
      "digraph wait_for {{\n"
      "  graph [label=\"{}\", labelloc=t, fontname=\"sans-serif\"];\n"
      "  node [shape=box, style=\"rounded,filled\", fillcolor=\"#f2f4f7\", fontname=\"sans-serif\"];\n",
      label_of({title}));
  for (std::size_t i = 0; i < parties.size(); ++i) {
    const Party& party = parties[i];
    text +=
        fmt::format("  party{} [label=\"{}\"{}];\n", i, label_of({who_of(party), party.doing, party.where}),
                    party.culprit ? R"(, color="#c62828", fillcolor="#fdecec", penwidth=2)" : "");
    for (const std::uint32_t awaited : party.waits_for) {
      if (awaited < parties.size()) text += fmt::format("  party{} -> party{};\n", i, awaited);
    }
  }
  return text + "}\n";
}

}  // namespace hangsight
