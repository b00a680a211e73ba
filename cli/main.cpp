#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "options/options.h"
#include "os/installation.h"
#include "render/terminal.h"

namespace {

constexpr int failed = 1;
constexpr int misused = 2;

}  // namespace

int main(int argc, char** argv) {
  using namespace hangsight;
  Session session;
  CLI::App app("Find out why jobs hung.", "hangsight");
  app.require_subcommand(1)->fallthrough();
  app.set_version_flag("-V,--version", fmt::format("hangsight {}", version()));
  app.add_option("--config", session.config, "The configuration file, in place of $HANGSIGHT_CONF")
      ->type_name("FILE");
  app.add_option("--database", session.database, "Use this file, with no server")->type_name("FILE");
  add_show_command(app, session);
  add_history_commands(app, session);
  app.footer("Exit status: 0 done, 1 failed, 2 wrong usage. 'hangsight COMMAND --help' has examples.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : misused;
  }
  const Result<int> status = session.command();
  if (!status) fmt::print(stderr, "hangsight: {}\n", tame(status.error()));
  return status.value_or(failed);
}
