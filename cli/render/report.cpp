#include "render/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/diagnosis/describe.h"
#include "render/evidence_text.h"
#include "render/own_output.h"
#include "render/phrases.h"
#include "render/terminal.h"
#include "render/tree_text.h"

namespace hangsight {
namespace {

constexpr std::size_t most_culprit_parties = 12;
constexpr std::size_t most_other_parties = 5;
constexpr std::size_t most_doubts = 4;
constexpr std::size_t most_gaps = 3;
constexpr std::size_t most_output_lines = 6;
constexpr std::size_t most_output_bytes = 240;
constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

void write_verdict(Sheet& sheet, const Incident& incident) {
  const Finding& finding = incident.finding;
  const WallTime when =
      incident.trigger == Trigger::manual ? incident.detected : incident.ended.value_or(incident.detected);
  sheet.sentence({{title_of(incident), Ink::strong},
                  {fmt::format("  {}  {}  {} {}", job_text(incident.job), extent_of(incident),
                               fate_of(incident), local_time_text(when))}});
  sheet.gap();
  const Ink ink = finding.kind == Kind::none                  ? Ink::strong
                  : finding.certainty == Certainty::confirmed ? Ink::alarm
                                                              : Ink::warning;
  sheet.sentence({{verdict_of(finding) + ".", ink}, {" " + finding.summary, Ink::strong}});
  if (const std::string outcome = outcome_of(incident); !outcome.empty()) sheet.sentence({{outcome}});
}

void write_parties(Sheet& sheet, const std::vector<Party>& parties, bool all) {
  std::vector<Spans> rows;
  std::size_t culprits = 0;
  std::size_t others = 0;
  RankSet left_out;
  for (const Party& party : parties) {
    const bool fits = party.culprit ? ++culprits <= most_culprit_parties : ++others <= most_other_parties;
    if (all || fits) {
      rows.push_back(
          {{who_of(party), party.culprit ? Ink::alarm : Ink::plain}, {party.doing}, {party.where}});
    } else {
      left_out.add(party.ranks);
    }
  }
  sheet.gap();
  sheet.table(rows);
  if (left_out.empty()) return;
  sheet.line({{fmt::format("  ... and {} (--ranks {})", counted(left_out.size(), "more rank"),
                           left_out.ranges().size() > 4 ? "all" : left_out.text()),
               Ink::faint}});
}

void write_list(Sheet& sheet, std::string_view title, const std::vector<std::string>& items,
                std::size_t most) {
  if (items.empty()) return;
  sheet.heading(title);
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) sheet.sentence({{items[i]}}, 2);
  if (items.size() > most)
    sheet.line({{fmt::format("  ... and {} more (--all)", items.size() - most), Ink::faint}});
}

// A job that repeats one line while it hangs must not push out the lines before it.
void write_last_output(Sheet& sheet, const Report& report) {
  const std::vector<std::string> all = output_lines(report.snapshot);
  std::vector<std::string> lines = report.incident.finding.failure ? own_output(all) : all;
  if (lines.empty()) lines = all;
  std::vector<Spans> last;
  std::size_t end = lines.size();
  while (end > 0 && last.size() < most_output_lines) {
    std::size_t first = end - 1;
    while (first > 0 && lines[first - 1] == lines[first]) --first;
    last.push_back({{"  | ", Ink::faint}, {shortened(lines[first], most_output_bytes)}});
    if (end - first > 1) last.back().push_back({fmt::format("  ({} times)", end - first), Ink::faint});
    end = first;
  }
  if (last.empty()) return;
  sheet.heading(end > 0 || lines.size() < all.size() ? "Last output (more with --output)" : "Last output");
  std::for_each(last.rbegin(), last.rend(), [&](const Spans& line) { sheet.line(line); });
}

void write_advice(Sheet& sheet, const Report& report) {
  const Finding& finding = report.incident.finding;
  sheet.gap();
  if (!report.recurrence.empty()) sheet.sentence({{report.recurrence}});
  if (!finding.user_advice.empty()) sheet.sentence({{"Next:", Ink::strong}, {" " + finding.user_advice}});
  if (!finding.admin_advice.empty())
    sheet.sentence({{"For the admin:", Ink::strong}, {" " + finding.admin_advice}});
}

void write_evidence(Sheet& sheet, const Report& report, const Depth& depth) {
  const Evidence evidence(report.snapshot, depth.only);
  if (depth.ranks) evidence.write_ranks(sheet);
  if (depth.stacks) {
    sheet.heading("Stacks of all threads");
    write_whole_tree(sheet, full_tree(report.snapshot, report.incident.finding.culprits, depth.only));
  }
  if (depth.communicators) evidence.write_communicators(sheet);
  if (depth.messages) evidence.write_messages(sheet);
  if (depth.calls) evidence.write_calls(sheet);
  if (depth.nodes) evidence.write_nodes(sheet);
  if (depth.output) evidence.write_output(sheet);
}

}  // namespace

std::string report_text(const Report& report, const TextLayout& layout, const Depth& depth) {
  const Finding& finding = report.incident.finding;
  Sheet sheet(layout);
  write_verdict(sheet, report.incident);
  write_parties(sheet, finding.parties, depth.ranks);
  sheet.gap();
  for (const std::string& detail : finding.details) sheet.sentence({{detail}}, 2);
  write_list(sheet, finding.failure ? "Why the other ranks were not ended" : "Why this is not certain",
             finding.doubts, depth.ranks ? unlimited : most_doubts);
  if (!depth.stacks && !report.snapshot.processes.empty()) {
    sheet.heading("Stacks");
    write_brief_tree(sheet, folded_tree(report.snapshot, finding.culprits));
  }
  if (!depth.output) write_last_output(sheet, report);
  write_list(sheet, "Could not be read", gap_lines(report.snapshot), depth.ranks ? unlimited : most_gaps);
  write_advice(sheet, report);
  write_evidence(sheet, report, depth);
  return sheet.text();
}

}  // namespace hangsight
