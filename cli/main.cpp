#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "options/options.h"
#include "os/installation.h"
#include "render/terminal.h"

namespace {

constexpr int failed = 1;
constexpr int misused = 2;

// Returns how many of the words are ours. CLI11 would take a command's "[a,b]" for a list.
int split_off_command(const std::vector<std::string>& words, hangsight::Session& session) {
  const auto mark = std::ranges::find(words, "--");
  if (mark == words.end() || std::count(words.begin(), mark, "run") == 0)
    return static_cast<int>(words.size());
  session.trailing.assign(mark + 1, words.end());
  return static_cast<int>(mark - words.begin());
}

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
  add_live_commands(app, session);
  try {
    app.parse(split_off_command({argv, argv + argc}, session), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : misused;
  }
  const Result<int> status = session.command();
  if (!status) fmt::print(stderr, "hangsight: {}\n", tame(status.error()));
  return status.value_or(failed);
}
