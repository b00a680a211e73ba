#include "slurm/cluster_query.h"

#include <algorithm>

#include "core/host_list.h"
#include "core/text.h"
#include "slurm/commands.h"

namespace hangsight::slurm {
namespace {

// From "slurm(64030)".
std::optional<std::uint32_t> uid_in(std::string_view user) {
  const std::size_t open = user.rfind('(');
  if (open == std::string_view::npos) return std::nullopt;
  return number_in<std::uint32_t>(user.substr(open + 1, user.size() - open - 2));
}

// From "down+drain+not_responding".
NodeHealth health_in(std::string_view state) {
  const auto words = split(state, '+');
  const auto has = [&](std::string_view word) {
    return std::find(words.begin(), words.end(), word) != words.end();
  };
  if (has("down")) return NodeHealth::down;
  return has("not_responding") ? NodeHealth::not_responding : NodeHealth::responding;
}

}  // namespace

Result<ClusterFacts> query_cluster() {
  const auto shown = ask({"scontrol", "show", "config"});
  if (!shown) return failure(shown.error());
  std::map<std::string_view, std::string_view> config;
  for (const std::string_view line : split(*shown, '\n')) {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string_view value = trimmed(line.substr(equals + 1));
    config.emplace(trimmed(line.substr(0, equals)), value == "(null)" ? "" : value);
  }
  const std::string_view timeout = config["SlurmdTimeout"];  // "300 sec"
  const auto seconds = number_in<std::uint32_t>(timeout.substr(0, timeout.find(' ')));
  const auto slurm_uid = uid_in(config["SlurmUser"]);
  const auto slurmd_uid = uid_in(config["SlurmdUser"]);
  if (!seconds || !slurm_uid || !slurmd_uid) {
    return failure("`scontrol show config` does not give SlurmdTimeout, SlurmUser and SlurmdUser");
  }
  return ClusterFacts{.version = std::string(config["SLURM_VERSION"]),
                      .slurmd_timeout = std::chrono::seconds(*seconds),
                      .slurm_uid = *slurm_uid,
                      .slurmd_uid = *slurmd_uid,
                      .mail_program = std::string(config["MailProg"]),
                      .plugstack = std::string(config["PlugStackConfig"])};
}

Result<std::map<std::string, NodeHealth>> query_health(const std::vector<std::string>& nodes) {
  std::map<std::string, NodeHealth> health;
  if (nodes.empty()) return health;
  const auto rows = ask_table({"sinfo", "--all", "--Node", "--nodes=" + fold_hosts(nodes)},
                              spelt("NodeList", "StateComplete"));
  if (!rows) return failure(rows.error());
  for (const Row& row : *rows) health[row[0]] = health_in(row[1]);
  return health;
}

}  // namespace hangsight::slurm
