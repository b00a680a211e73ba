#include "daemon/roles.h"

#include <fcntl.h>
#include <sys/file.h>

#include <array>
#include <csignal>

#include "agent/agent.h"
#include "agent/step_folder.h"
#include "config/config.h"
#include "hangsight/abi/handover.h"
#include "node/step_files.h"
#include "os/files.h"
#include "os/installation.h"
#include "os/log.h"
#include "server/server.h"
#include "slurm/slurm.h"
#include "wire/network.h"

namespace hangsight {
namespace {

auto fixed_at_start(const Settings& settings) {
  return std::tie(settings.server_host, settings.server_port, settings.server_uid, settings.munge_socket,
                  settings.database, settings.spool_dir, settings.run_dir);
}

void serve(Loop& loop, const std::string& config, const Settings& first,
           const std::function<void(Settings)>& configure) {
  const auto reload = [&] {
    const auto settings = load_settings(config);
    if (!settings) return log_error("keeping the old settings: {}", settings.error());
    if (fixed_at_start(*settings) != fixed_at_start(first))
      log_warning("a changed address, user or path takes a restart");
    configure(*settings);
    log_info("reloaded the settings");
  };
  const auto stop = [&] { loop.stop(); };
  const std::array signals{loop.on_signal(SIGTERM, stop), loop.on_signal(SIGINT, stop),
                           loop.on_signal(SIGHUP, reload)};
  loop.run();
}

// Two agents would take each other's socket and step files.
Result<Descriptor> lock_folder(const std::string& path) {
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(folder.get(), LOCK_EX | LOCK_NB) == 0) return folder;
  return failure(system_error_text(path + ": cannot lock it; is another agent running?"));
}

}  // namespace

Result<> run_server(const std::string& config) {
  const auto settings = load_settings(config);
  if (!settings) return failure(settings.error());
  Loop loop;
  const auto controller = slurm_controller();
  const auto server = Server::start(loop, *controller, *settings, {});
  if (!server) return failure(server.error());
  const auto listening = listen(loop, server_address(*settings),
                                std::bind_front(&Server::is_agent, server->get()), (*server)->handlers());
  if (!listening) return failure(listening.error());
  log_info("server {} is listening on port {}", version(), settings->server_port);
  serve(loop, config, *settings, std::bind_front(&Server::configure, server->get()));
  return {};
}

Result<> run_agent(const std::string& config, const std::string& node) {
  const auto settings = load_settings(config);
  if (!settings) return failure(settings.error());
  const std::string run_dir = for_node(settings->run_dir, node);
  const std::string spool_dir = for_node(settings->spool_dir, node);
  Loop loop;
  std::unique_ptr<Agent> agent;
  const auto steps = StepFolder::open(
      loop, run_dir, [&](const std::string& name, Step step) { agent->update_step(name, std::move(step)); });
  if (!steps) return failure(steps.error());
  const auto lock = make_folder(spool_dir, 0700).and_then([&] { return lock_folder(steps_folder(run_dir)); });
  if (!lock) return failure(lock.error());
  auto started = Agent::start(loop,
                              {.node = node,
                               .socket = run_dir + '/' + abi::socket_name,
                               .run_dir = run_dir,
                               .spool_dir = spool_dir,
                               .helper = private_file("hangsight-capture"),
                               .refresh_steps = std::bind_front(&StepFolder::refresh, steps->get()),
                               .done_with_step = std::bind_front(&StepFolder::remove, steps->get())},
                              *settings);
  if (!started) return failure(started.error());
  agent = *std::move(started);
  const Subscription link = dial(loop, server_address(*settings), agent->handlers());
  log_info("agent {} is watching {}", version(), node);
  serve(loop, config, *settings, std::bind_front(&Agent::configure, agent.get()));
  return {};
}

}  // namespace hangsight
