// The command line. CLI11 is slow to compile, so only the files of this folder and main.cpp include it.
#pragma once

#include "session.h"

namespace CLI {
class App;
}

namespace hangsight {

struct TableStyle;

// The flags of a command that prints a table.
void add_style(CLI::App& command, TableStyle& style);

// Each adds subcommands whose callbacks set Session::command. --config and --database are main's.
void add_history_commands(CLI::App& app, Session& session);
void add_show_command(CLI::App& app, Session& session);
void add_live_commands(CLI::App& app, Session& session);

}  // namespace hangsight
