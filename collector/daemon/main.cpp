#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "daemon/roles.h"
#include "os/installation.h"
#include "os/log.h"
#include "os/users.h"

namespace {

// The server holds a descriptor for each node, and an agent one for each rank.
void allow_all_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace hangsight;
  std::string config;
  std::string node = short_host_name();
  CLI::App app("Hangsight's daemons. They stay in the foreground, stop on SIGTERM and reload on SIGHUP.",
               "hangsightd");
  app.require_subcommand(1)->fallthrough();
  app.set_version_flag("-V,--version", fmt::format("hangsightd {}", version()));
  app.add_option("--config", config, "The configuration file, in place of $HANGSIGHT_CONF")
      ->type_name("FILE");
  const CLI::App* server = app.add_subcommand("server", "Decide, record and act. One for the cluster.");
  app.add_subcommand("agent", "Watch this node's jobs. One on each compute node.")
      ->add_option("--node", node, "The node's name in Slurm, if that is not its short host name")
      ->type_name("NAME");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  start_log(Severity::info);
  allow_all_descriptors();
  std::signal(SIGPIPE, SIG_IGN);
  const Result<> result = server->parsed() ? run_server(config) : run_agent(config, node);
  if (!result) log_error("{}", result.error());
  return result ? 0 : 1;
}
