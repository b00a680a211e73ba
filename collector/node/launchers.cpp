#include "node/launchers.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "core/text.h"
#include "hangsight/abi/handover.h"
#include "node/proc.h"

namespace hangsight {
namespace {

std::optional<std::int32_t> first_number(const Environment& environment, std::span<const char* const> names) {
  for (const char* name : names) {
    if (const auto text = environment.get(name)) return number_in<std::int32_t>(*text);
  }
  return std::nullopt;
}

std::string value_after(const std::vector<std::string>& arguments, std::string_view flag) {
  const auto found = std::ranges::find(arguments, flag);
  return arguments.end() - found > 1 ? found[1] : "";
}

}  // namespace

// By the file that is run and not by the process's name, which is a script's own for `mpirun_all.sh`.
Launcher launcher_of(std::string_view executable) {
  using enum Launcher;
  static constexpr auto known = std::to_array<std::pair<std::string_view, Launcher>>({
      {"slurmstepd", slurm},
      {"srun", srun},
      {"orterun", mpirun},
      {"prterun", mpirun},
      {"prte", mpirun},
      {"mpirun", mpirun},
      {"orted", orted},
      {"prted", orted},
      {"mpiexec.hydra", hydra},
      {"hydra_pmi_proxy", hydra_proxy},
      {"hydra_bstrap_proxy", hydra_proxy},
      {"pmi_proxy", hydra_proxy},
  });
  const auto* found =
      std::ranges::find(known, base_name(executable), &std::pair<std::string_view, Launcher>::first);
  return found == known.end() ? none : found->second;
}

std::string open_mpi_world(std::string_view pmix_namespace) {
  return "mpirun-" + std::string(pmix_namespace.substr(0, 128));
}

// All proxies of one mpiexec report to one port: MPICH's names it in one word, and Intel's in two.
std::string hydra_world(Pid proxy) {
  const auto arguments = read_arguments(proxy);
  std::string port = value_after(arguments, "--control-port");
  if (port.empty())
    port = value_after(arguments, "--upstream-host") + ':' + value_after(arguments, "--upstream-port");
  return "hydra-" + port.substr(0, 128) + '-' + value_after(arguments, "--pgid").substr(0, 8);
}

std::optional<Placement> placement_under(Launcher launcher, Pid parent, Pid child) {
  const bool open_mpi = launcher == Launcher::mpirun || launcher == Launcher::orted;
  if (!open_mpi && launcher != Launcher::hydra_proxy) return std::nullopt;
  const Environment environment(child);
  // A proxy that srun started passes on Slurm's PMIX_RANK, which is the proxy's own number.
  constexpr std::array hydra_variables{"PMI_RANK"};
  const auto rank =
      open_mpi ? first_number(environment, abi::rank_variables) : first_number(environment, hydra_variables);
  if (!rank || *rank < 0) return std::nullopt;
  return Placement{.world = open_mpi ? open_mpi_world(environment.get("PMIX_NAMESPACE").value_or(""))
                                     : hydra_world(parent),
                   .rank = *rank,
                   .size = first_number(environment, abi::size_variables).value_or(0),
                   .launcher = open_mpi ? "mpirun" : "hydra"};
}

bool has_own_timeout(Launcher launcher, Pid pid) {
  if (launcher != Launcher::mpirun && launcher != Launcher::hydra) return false;
  const Environment environment(pid);
  if (environment.get("MPIEXEC_TIMEOUT") || environment.get("I_MPI_JOB_TIMEOUT")) return true;
  return std::ranges::any_of(read_arguments(pid), [](std::string_view word) {
    return word == "-timeout" || word == "--timeout" || word.starts_with("--timeout=");
  });
}

}  // namespace hangsight
