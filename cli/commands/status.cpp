#include "commands/status.h"

#include <fmt/core.h>

#include "codec/public_json.h"
#include "core/watch/live.h"
#include "render/terminal.h"

namespace hangsight {
namespace {

std::string as_json(const ServerStatus& state) {
  return public_text(PublicRow{{"version", state.version},
                               {"agents", state.agents},
                               {"silent_agents", state.silent_agents},
                               {"jobs", static_cast<std::int64_t>(state.jobs)},
                               {"open_incidents", static_cast<std::int64_t>(state.open_incidents)},
                               {"paused", state.paused},
                               {"database_error", state.database_error}}) +
         '\n';
}

std::string as_text(const ServerStatus& state) {
  std::string text;
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) text += fmt::format("{:<16}{}\n", name, tame(value));
  };
  add("Server", "hangsightd " + state.version);
  add("Agents", state.agents.empty() ? "none" : state.agents);
  add("Silent agents", state.silent_agents);
  add("Jobs watched", std::to_string(state.jobs));
  add("Open incidents", std::to_string(state.open_incidents));
  add("Actions", state.paused ? "paused; 'hangsight resume' ends that" : "as configured");
  add("Database error", state.database_error);
  return text;
}

}  // namespace

Result<int> status(const Session& session, const std::string& topic, bool json) {
  return session.ask_text(topic, "", 20s)
      .and_then(decode<ServerStatus>)
      .and_then([&](const ServerStatus& state) { return print_text(json ? as_json(state) : as_text(state)); })
      .map([] { return 0; });
}

}  // namespace hangsight
