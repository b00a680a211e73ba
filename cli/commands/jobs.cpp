#include "commands/jobs.h"

#include "core/text.h"
#include "core/watch/live.h"
#include "os/users.h"

namespace hangsight {
namespace {

using Value = PublicField::Value;

PublicRow row_of(const WatchedWorld& world, const std::string& user) {
  const Policy& policy = world.policy;
  return {{"job", world.job},
          {"user", user},
          {"world", world.world},
          {"program", std::string(base_name(world.program))},
          {"nodes", world.nodes},
          {"ranks", std::int64_t{world.ranks}},
          {"probed", std::int64_t{world.probed}},
          {"quiet", world.quiet ? clock_text(*world.quiet) : "stopped"},
          {"action", std::string(name_of(policy.mode))},
          {"timeout", clock_text(policy.timeout)},
          {"silence", policy.silence_limit > Duration{} ? clock_text(policy.silence_limit) : "off"},
          {"policy_from", policy.origin},
          {"incident", world.incident ? Value(*world.incident) : Value()}};
}

}  // namespace

Result<int> jobs(const Session& session, const TableStyle& style) {
  const auto watched = session.ask_text(topic::jobs, "", 1min).and_then(decode<WatchedWorlds>);
  if (!watched) return failure(watched.error());
  Table table{
      .name = "jobs",
      .blank = row_of(WatchedWorld{}, ""),
      .default_format = "job,user,program,nodes,ranks,probed,quiet,action,timeout,incident,policy_from"};
  for (const WatchedWorld& world : watched->worlds) table.rows.push_back(row_of(world, user_name(world.uid)));
  if (table.rows.empty()) table.notes = "No job that you may see is being watched.\n";
  return print_table(table, style);
}

}  // namespace hangsight
