#include "doctor/checks.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "config/config.h"
#include "core/host_list.h"
#include "core/text.h"
#include "core/watch/live.h"
#include "os/command.h"
#include "os/files.h"
#include "os/installation.h"
#include "slurm/slurm.h"
#include "store/questions.h"

namespace hangsight {
namespace {

constexpr std::string_view plugin_name = "spank_hangsight.so";
constexpr int deepest_include = 8;

std::vector<std::string> files_matching(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

std::optional<std::string> plugin_named_in(const std::string& plugstack, int depth = 0) {
  std::string text = read_file(plugstack).value_or("");
  std::ranges::replace(text, '\t', ' ');
  for (const std::string_view line : split(text, '\n')) {
    const auto words = split(trimmed(line.substr(0, line.find('#'))), ' ');
    if (words.size() < 2) continue;
    std::string path(words[1]);
    if (base_name(path) == plugin_name) return path;
    if (words[0] != "include" || depth == deepest_include) continue;
    const std::string folder = path.starts_with('/') ? "" : plugstack.substr(0, plugstack.rfind('/') + 1);
    for (const std::string& included : files_matching(folder + path)) {
      if (auto plugin = plugin_named_in(included, depth + 1)) return plugin;
    }
  }
  return std::nullopt;
}

Check check_plugin(const ClusterFacts& cluster) {
  const char* slurm_conf = std::getenv("SLURM_CONF");
  const std::string beside = slurm_conf != nullptr ? slurm_conf : "/etc/slurm/slurm.conf";
  const std::string plugstack = cluster.plugstack.empty()
                                    ? beside.substr(0, beside.rfind('/') + 1) + "plugstack.conf"
                                    : cluster.plugstack;
  const auto plugin = plugin_named_in(plugstack);
  if (!plugin) {
    return {
        "plugstack", false, plugstack + " does not load the plugin",
        fmt::format("on every node and login host, add the line: optional {}", private_file(plugin_name))};
  }
  void* loaded = dlopen(plugin->c_str(), RTLD_LAZY | RTLD_LOCAL);
  const auto* number =
      static_cast<const unsigned*>(loaded != nullptr ? dlsym(loaded, "plugin_version") : nullptr);
  if (number == nullptr)
    return {"plugstack", false, dlerror(), "install the plugin there, or correct the path"};
  const std::string release = fmt::format("{}.{:02}", *number >> 16, *number >> 8 & 0xff);
  dlclose(loaded);
  return {"plugstack", cluster.version.starts_with(release),
          fmt::format("{}, built for Slurm {}", *plugin, release),
          fmt::format("build the plugin again, with the headers of Slurm {}", cluster.version)};
}

Check check_munge(const Settings& settings) {
  Command command{{"munge", "--no-input"}};
  if (!settings.munge_socket.empty()) command.arguments.push_back("--socket=" + settings.munge_socket);
  const auto credential = output_of(command);
  return {"MUNGE", credential.has_value(), credential ? "it gives credentials" : credential.error(),
          "start munged, or set MungeSocket"};
}

Check check_agents(const ServerStatus& status) {
  const auto listed = output_of({{"sinfo", "--all", "--noheader", "--Node", "--responding", "--format=%N"}});
  if (!listed) return {"agents", false, listed.error(), "mend Slurm first"};
  const auto names = split(*listed, '\n');
  std::set<std::string> missing(names.begin(), names.end());
  for (const std::string& node : expand_hosts(status.agents).value_or(std::vector<std::string>{}))
    missing.erase(node);
  return {"agents", missing.empty(),
          missing.empty() ? status.agents : "none on " + fold_hosts({missing.begin(), missing.end()}),
          "start hangsight-agent there, and read its log if it runs already"};
}

Check check_database(const Session& session, const ServerStatus& status) {
  const auto read = session.ask<IncidentList>("list", ListQuestion{.limit = 1});
  const std::string error = read ? status.database_error : read.error();
  return {"database", error.empty(), error.empty() ? "it can be read, and the last write worked" : error,
          "free some space, end what locks it, or restore a backup; until then no job is acted on"};
}

Check check_ptrace() {
  const std::string scope(trimmed(read_file("/proc/sys/kernel/yama/ptrace_scope").value_or("0")));
  return {"ptrace", scope != "3",
          scope == "3" ? "kernel.yama.ptrace_scope is 3, so stacks cannot be read"
                       : "root may use it on this machine",
          "set it to 2 or less on the compute nodes, which takes a reboot"};
}

}  // namespace

std::vector<Check> check_site(const Session& session) {
  const auto settings = load_settings(session.config);
  std::vector<Check> checks{{"configuration", settings.has_value(),
                             settings ? "it is valid" : settings.error(), "correct that line"}};
  if (!settings) return checks;

  const auto cluster = slurm_controller()->cluster();
  checks.push_back({"Slurm", cluster.has_value(), cluster ? cluster->version : cluster.error(),
                    "start slurmctld, and put scontrol in PATH"});
  if (cluster) checks.push_back(check_plugin(*cluster));
  checks.push_back(check_munge(*settings));

  const auto status = session.ask_text(topic::status, "", 20s).and_then(decode<ServerStatus>);
  checks.push_back(
      {"server", status.has_value(),
       status ? status->version + (status->paused ? ", with actions paused" : "") : status.error(),
       fmt::format("start hangsight-server on {}, or set Server", settings->server_host)});
  if (status && cluster) checks.push_back(check_agents(*status));
  if (status) checks.push_back(check_database(session, *status));
  checks.push_back(check_ptrace());
  return checks;
}

}  // namespace hangsight
