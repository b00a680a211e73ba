#include <CLI/CLI.hpp>
#include <memory>

#include "commands/backup.h"
#include "commands/export.h"
#include "commands/list.h"
#include "commands/metrics.h"
#include "commands/nodes.h"
#include "commands/signatures.h"
#include "commands/sql.h"
#include "commands/summary.h"
#include "options/options.h"

namespace hangsight {
namespace {

// The options live as long as the subcommand's callback does.
template <class Options>
Options& options_for(CLI::App& command, Session& session,
                     Result<int> (*run)(const Session&, const Options&)) {
  const auto options = std::make_shared<Options>();
  command.callback([&session, options, run] {
    session.command = [&session, options, run] { return run(session, *options); };
  });
  return *options;
}

void add_start(CLI::App& command, std::string& start) {
  command.add_option("-S,--starttime", start, "From this time: 2026-12-01, today, now-2days")
      ->type_name("TIME");
}

void add_period(CLI::App& command, std::string& start, std::string& end) {
  add_start(command, start);
  command.add_option("-E,--endtime", end, "Until this time")->type_name("TIME");
}

void add_filters(CLI::App& list, ListQuestion& filters) {
  const auto whole = [&](const char* flags, std::vector<std::string>& values, const char* type,
                         const char* help) {
    return list.add_option(flags, values, help)->type_name(type)->allow_extra_args(false);
  };
  const auto listed = [&](const char* flags, std::vector<std::string>& values, const char* help) {
    whole(flags, values, "LIST", help)->delimiter(',');
  };
  listed("-j,--jobs,--job", filters.jobs, "Jobs of any user that you may see: 8123, 8123_4, 8123+1");
  listed("-u,--user", filters.users, "Names or uids");
  whole("-N,--nodelist", filters.nodes, "NODES", "Ran on any of these nodes: n[01-04,07]");
  listed("-A,--accounts,--account", filters.accounts, "Accounts");
  listed("-r,--partition", filters.partitions, "Partitions");
  listed("--name", filters.names, "Job names");
  listed("--program", filters.programs, "File names of executables, with no folder");
  listed("--signature", filters.signatures, "Signatures");
  whole("--function", filters.functions, "NAME", "Has this function in any stack; may be repeated");
  listed("--kind", filters.kinds, "deadlock, frozen, crash, ...");
  listed("--certainty", filters.certainties, "suspected, confirmed");
  listed("--action", filters.actions, "none, requeue, cancel, cancel-step");
  listed("-s,--state", filters.states, "open, recovered, closed");
  listed("--trigger", filters.triggers, "stall, silence, failure, time-limit, manual");
}

void add_list(CLI::App& app, Session& session) {
  CLI::App& command = *app.add_subcommand("list", "List incidents, newest first");
  auto& options = options_for(command, session, list_command);
  command.add_flag("-a,--allusers", options.all_users, "Of all users that you may see, not only your own");
  add_filters(command, options.filters);
  add_period(command, options.start, options.end);
  command.add_option("--limit", options.limit, "At most this many (100; 1000 for scripts)")
      ->check(CLI::Range(1U, most_listed));
  add_style(command, options.style);
  command.footer(R"(Examples:
  hangsight list -a -S now-2days -N 'n[01-04]'
  hangsight list --function MPI_Alltoall --format id,job,user,summary)");
}

void add_nodes(CLI::App& app, Session& session) {
  CLI::App& command = *app.add_subcommand("nodes", "Rank nodes by how unlikely their blame is (admins)");
  auto& options = options_for(command, session, nodes_command);
  add_start(command, options.start);
  add_style(command, options.style);
  command.footer("Examples:\n  hangsight nodes\n  hangsight nodes -S now-4weeks --json");
}

void add_signatures(CLI::App& app, Session& session) {
  CLI::App& command = *app.add_subcommand("signatures", "List recurring faults, and what each follows");
  auto& options = options_for(command, session, signatures_command);
  command.add_option("signature", options.signatures, "Only these");
  command.add_option("--limit", options.limit, "At most this many (20; 200 for scripts)")
      ->check(CLI::Range(1, 1000));
  add_style(command, options.style);
  command.footer("Examples:\n  hangsight signatures\n  hangsight signatures 9f2c41d0 --json");
}

void add_summary(CLI::App& app, Session& session) {
  CLI::App& command =
      *app.add_subcommand("summary", "Total the incidents, and the core-hours lost and saved");
  auto& options = options_for(command, session, summary_command);
  command.add_option("--by", options.by, "week, kind, action, user, account, partition, program or mpi");
  add_period(command, options.start, options.end);
  add_style(command, options.style);
  command.add_option("--html", options.html, "Write a page with the trend and the suspect nodes")
      ->type_name("FILE")
      ->excludes("--by", "--json", "--parsable2", "--format");
  command.footer(
      "Examples:\n  hangsight summary --by account -S 2026-12-01\n  hangsight summary --html hangs.html");
}

void add_export(CLI::App& app, Session& session) {
  CLI::App& command =
      *app.add_subcommand("export", "Write one incident to a file that --database opens anywhere");
  auto& options = options_for(command, session, export_command);
  command.add_option("id", options.id, "The incident")->required();
  command.add_option("-o,--output", options.output, "A new file (incident-ID.db)")->type_name("FILE");
  command.add_flag("--anonymous", options.anonymous, "Leave out names, folders and the job's output");
  command.footer("Example:\n  hangsight export 41 --anonymous -o hang.db");
}

void add_sql(CLI::App& app, Session& session) {
  CLI::App& command = *app.add_subcommand("sql", "Run a read-only query (admins)");
  auto& options = options_for(command, session, sql_command);
  command.add_option("query", options.query, "One SELECT statement")->required();
  add_style(command, options.style);
  command.footer(R"(Views: incidents, incident_nodes, ranks, threads, frames, communicators, gaps, runs.
Example:
  hangsight sql 'SELECT mpi, count(*) FROM incidents GROUP BY mpi')");
}

void add_metrics(CLI::App& app, Session& session) {
  app.add_subcommand("metrics", "Print figures in Prometheus's text format (admins)")
      ->callback([&session] { session.command = [&session] { return metrics_command(session); }; })
      ->footer("Example:\n  hangsight metrics > hangsight.new && mv hangsight.new hangsight.prom");
}

void add_backup(CLI::App& app, Session& session) {
  CLI::App& command = *app.add_subcommand("backup", "Copy the database while the server runs (on its host)");
  command.add_option("file", options_for(command, session, backup_command), "A new file")->required();
  command.footer("Example:\n  hangsight backup /var/backups/hangsight-$(date +%F).db");
}

}  // namespace

void add_style(CLI::App& command, TableStyle& style) {
  command.add_option("-o,--format", style.format, "Fields, as in a,b%20, or all")->type_name("FIELDS");
  command.add_flag("-n,--noheader", style.no_header, "Leave out the header");
  CLI::Option* parsable = command.add_flag("-P,--parsable2", style.parsable, "Separate the fields with |");
  command.add_flag("--json", style.json, "Print JSON")->excludes(parsable);
}

void add_history_commands(CLI::App& app, Session& session) {
  for (const auto add :
       {add_list, add_nodes, add_signatures, add_summary, add_export, add_sql, add_metrics, add_backup}) {
    add(app, session);
  }
}

}  // namespace hangsight
