#include "commands/list.h"

#include <fmt/format.h>

#include "commands/period.h"
#include "core/host_list.h"
#include "core/spelling.h"
#include "os/clocks.h"
#include "render/terminal.h"

namespace hangsight {
namespace {

constexpr std::uint32_t limit_for_people = 100;
constexpr std::uint32_t limit_for_scripts = 1000;
constexpr std::size_t roomy_terminal = 130;

template <Named E>
Result<> correct_case(std::vector<std::string>& words, std::string_view noun) {
  constexpr auto known = names(E{});
  for (std::string& word : words) {
    const auto index = index_of_word(word, known, noun);
    if (!index) return failure(fmt::format("--{}: {}", noun, index.error()));
    word = known.at(*index);
  }
  return {};
}

Result<> expand_nodes(std::vector<std::string>& lists) {
  auto nodes = expand_hosts(fmt::format("{}", fmt::join(lists, ",")));
  if (!nodes) return failure(fmt::format("-N: {}; write it as n[01-04,07],gpu1", nodes.error()));
  if (nodes->empty() && !lists.empty()) return failure("-N: it names no node; write it as n[01-04,07],gpu1");
  lists = *std::move(nodes);
  return {};
}

Result<ListQuestion> question_of(const Session& session, const ListOptions& options) {
  const auto period = parse_period(options.start, options.end, wall_now());
  if (!period) return failure(period.error());
  ListQuestion question = options.filters;
  question.since = period->since;
  question.until = period->until;
  question.own =
      !options.all_users && question.users.empty() && question.jobs.empty() && session.database.empty();
  question.limit = options.limit.value_or(options.style.for_people() ? limit_for_people : limit_for_scripts);
  return expand_nodes(question.nodes)
      .and_then([&] { return correct_case<Kind>(question.kinds, "kind"); })
      .and_then([&] { return correct_case<Certainty>(question.certainties, "certainty"); })
      .and_then([&] { return correct_case<Action>(question.actions, "action"); })
      .and_then([&] { return correct_case<IncidentState>(question.states, "state"); })
      .and_then([&] { return correct_case<Trigger>(question.triggers, "trigger"); })
      .map([&] { return question; });
}

std::string nothing_found(const ListQuestion& typed, const ListQuestion& asked, bool own_only) {
  const std::initializer_list<std::pair<const char*, const std::vector<std::string>&>> filters{
      {"job", typed.jobs},
      {"user", typed.users},
      {"node", typed.nodes},
      {"account", typed.accounts},
      {"partition", typed.partitions},
      {"name", typed.names},
      {"program", typed.programs},
      {"signature", typed.signatures},
      {"function", typed.functions},
      {"kind", typed.kinds},
      {"certainty", typed.certainties},
      {"action", typed.actions},
      {"state", typed.states},
      {"trigger", typed.triggers}};
  std::vector<std::string> applied;
  if (own_only)
    applied.emplace_back(asked.own ? "your own jobs (-a gives admins all users')" : "your own jobs");
  for (const auto& [noun, values] : filters) {
    if (!values.empty()) applied.push_back(fmt::format("{} {}", noun, fmt::join(values, ",")));
  }
  if (asked.since || asked.until) applied.push_back(period_text({asked.since, asked.until}));
  if (applied.empty()) return "No incidents are stored.\n";
  return tame(fmt::format("No incidents match: {}.", fmt::join(applied, "; "))) + '\n';
}

}  // namespace

Result<int> list_command(const Session& session, const ListOptions& options) {
  const auto question = question_of(session, options);
  if (!question) return failure(question.error());
  const auto list = session.ask<IncidentList>("list", *question);
  if (!list) return failure(list.error());
  const bool narrow = !options.style.parsable && terminal_width().value_or(roomy_terminal) < roomy_terminal;
  Table table{.name = "incidents",
              .blank = public_row(Incident{}),
              .default_format = narrow
                                    ? "id,job,user,detected,kind,certainty,action"
                                    : "id,job,user,name,detected,kind,certainty,culprit_ranks,culprit_nodes,"
                                      "action,state",
              .beside = {{"truncated", list->cut}}};
  for (const Incident& incident : list->incidents) table.rows.push_back(public_row(incident));
  if (table.rows.empty()) table.notes = nothing_found(options.filters, *question, list->own_only);
  if (list->cut) {
    table.notes = fmt::format("These are the newest {}. For older ones, raise --limit or give -E {}.\n",
                              table.rows.size(), local_time_text(list->incidents.back().detected));
  }
  return print_table(table, options.style);
}

}  // namespace hangsight
