#include "commands/signatures.h"

#include <fmt/format.h>

#include "core/text.h"
#include "render/terminal.h"
#include "store/questions.h"

namespace hangsight {
namespace {

constexpr std::uint32_t faults_for_people = 20;
constexpr std::uint32_t faults_for_scripts = 200;

std::string follows(const Fault& fault) {
  return fault.factors.empty() ? "unclear" : std::string(name_of(fault.factors.front()));
}

PublicRow row_of(const Fault& fault) {
  std::vector<std::string> factors;
  factors.reserve(fault.factors.size());
  for (const Factor factor : fault.factors) factors.emplace_back(name_of(factor));
  return {{"signature", fault.signature}, {"kind", std::string(name_of(fault.kind))},
          {"program", fault.program},     {"incidents", fault.incidents},
          {"users", fault.users},         {"first_seen", fault.first_seen},
          {"last_seen", fault.last_seen}, {"latest", fault.latest},
          {"follows", follows(fault)},    {"factors", factors},
          {"evidence", fault.evidence}};
}

// The evidence is a sentence, which no column of a terminal has room for.
std::string paragraph_of(const Fault& fault) {
  const auto day = [](WallTime time) { return local_time_text(time).substr(0, 10); };
  return fmt::format("{}  {} in {}\n  {} incident{} of {} user{}, {} to {}; the latest is {}\n  {}: {}\n\n",
                     tame(fault.signature), name_of(fault.kind),
                     fault.program.empty() ? "an unknown program" : tame(fault.program),
                     grouped(fault.incidents), fault.incidents == 1 ? "" : "s", fault.users,
                     fault.users == 1 ? "" : "s", day(fault.first_seen), day(fault.last_seen), fault.latest,
                     (fault.factors.empty() ? "" : "follows ") + follows(fault), tame(fault.evidence));
}

}  // namespace

Result<int> signatures_command(const Session& session, const SignaturesOptions& options) {
  const TableStyle& style = options.style;
  const SignaturesQuestion question{
      .signatures = options.signatures,
      .limit = options.limit.value_or(style.for_people() ? faults_for_people : faults_for_scripts)};
  const auto list = session.ask<FaultList>("signatures", question);
  if (!list) return failure(list.error());
  Table table{.name = "signatures", .blank = row_of(Fault{}), .beside = {{"truncated", list->cut}}};
  for (const Fault& fault : list->faults) {
    if (style.for_people() && style.format.empty()) {
      table.notes += paragraph_of(fault);
    } else {
      table.rows.push_back(row_of(fault));
    }
  }
  if (list->cut)
    table.notes += fmt::format("These are the {} most frequent; raise --limit for more.\n", question.limit);
  if (list->faults.empty()) {
    table.notes =
        options.signatures.empty()
            ? "No fault that you may see is stored.\n"
            : tame(fmt::format("No fault matches: signature {}.", fmt::join(options.signatures, ","))) + '\n';
  }
  if (table.notes.ends_with("\n\n")) table.notes.pop_back();
  return print_table(table, style);
}

}  // namespace hangsight
