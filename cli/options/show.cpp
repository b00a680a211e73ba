#include "commands/show.h"

#include <CLI/CLI.hpp>
#include <memory>

#include "options/options.h"
#include "render/terminal.h"

namespace hangsight {
namespace {

constexpr const char* examples = R"(Examples:
  hangsight show 41                      the verdict, on one screen
  hangsight show -j 8123                 the latest incident of a job
  hangsight show 41 -r 0,17              the threads and whole stacks of two ranks
  hangsight show 41 -r 0-3 --calls       what four ranks called last
  hangsight show 41 --html hang.html     a page for a browser
  hangsight show 41 --dot | dot -Tsvg >waits.svg
  hangsight show 41 --folded | flamegraph.pl >stacks.svg)";

void choose_ranks(Depth& depth, const std::string& list) {
  depth.ranks = true;
  if (list == "all") return;
  depth.only = RankSet::parse(list);
  if (!depth.only || depth.only->empty()) {
    throw CLI::ValidationError("--ranks",
                               "'" + tame(list) + "' is no list of ranks; write it as 0-3,7 or as all");
  }
}

std::vector<CLI::Option*> add_sections(CLI::App& command, Depth& depth) {
  const auto choose_all = [&depth] {
    depth.ranks = depth.stacks = depth.communicators = depth.messages = depth.calls = depth.nodes =
        depth.output = true;
  };
  return {command.add_flag("--stacks", depth.stacks, "Every frame of every thread"),
          command.add_flag("--communicators", depth.communicators,
                           "Communicators, windows and files, and the ledger"),
          command.add_flag("--messages", depth.messages, "Pending messages, and counts by peer and tag"),
          command.add_flag("--calls", depth.calls, "Recent MPI calls"),
          command.add_flag("--nodes", depth.nodes, "Memory, pressure and fabric of each node"),
          command.add_flag("--output", depth.output, "All of the job's output that was saved"),
          command.add_flag_callback("-a,--all", choose_all, "All of these, and every rank's threads")};
}

void add_views(CLI::App& command, ShowRequest& request) {
  CLI::Option* ranks = command.add_option_function<std::string>(
      "-r,--ranks", [&request](const std::string& list) { choose_ranks(request.depth, list); },
      "The threads of these ranks (0-3,7 or all), with their stacks or the sections that you choose");
  ranks->type_name("LIST");
  for (CLI::Option* section : add_sections(command, request.depth)) section->group("Sections");
  const auto choose = [&request](ShowFormat format) {
    return [&request, format] {
      if (request.format != ShowFormat::text)
        throw CLI::ValidationError("give only one of --json, --html, --folded and --dot");
      request.format = format;
    };
  };
  const auto choose_page = [&request, choose_html = choose(ShowFormat::html)](const std::string& path) {
    choose_html();
    request.page = path;
  };
  for (CLI::Option* format :
       {command.add_flag_callback("--json", choose(ShowFormat::json), "The incident and all of its evidence"),
        command
            .add_option_function<std::string>("--html", choose_page,
                                              "Write a page that needs no network; - is standard output")
            ->type_name("FILE"),
        command.add_flag_callback("--folded", choose(ShowFormat::folded), "Folded stacks, for a flame graph"),
        command.add_flag_callback("--dot", choose(ShowFormat::dot), "The wait-for graph, for Graphviz")}) {
    format->group("Other formats");
  }
}

}  // namespace

void add_show_command(CLI::App& app, Session& session) {
  const auto request = std::make_shared<ShowRequest>();
  CLI::App& command = *app.add_subcommand("show", "Explain one incident");
  CLI::Option* id =
      command.add_option("id", request->id, "An incident, as 'hangsight list' numbers it")->type_name("ID");
  command.add_option("-j,--job", request->job, "The latest incident of this job")
      ->type_name("JOB")
      ->excludes(id);
  add_views(command, *request);
  command.footer(examples);
  command.callback([&session, request] {
    if (!request->id && request->job.empty()) throw CLI::RequiredError("an incident's ID or -j JOB");
    Depth& depth = request->depth;
    const bool other_section =
        depth.communicators || depth.messages || depth.calls || depth.nodes || depth.output;
    depth.stacks = depth.stacks || (depth.ranks && !other_section);
    session.command = [&session, request] { return show(session, *request); };
  });
}

}  // namespace hangsight
