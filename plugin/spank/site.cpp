#include "site.h"

#include "slurm_api.h"

namespace hangsight::spank {

Site read_site(std::span<char*> arguments) {
  Site site;
  for (const char* argument : arguments) {
    const auto run_dir = value_of("rundir", argument);
    const auto opt_out = value_of("optout", argument);
    if (run_dir && run_dir->find('/') == 0) {
      site.run_dir = *run_dir;
    } else if (opt_out == "yes" || opt_out == "no") {
      site.may_opt_out = opt_out == "yes";
    } else if (spank_context() == S_CTX_SLURMD) {  // so that the admin reads it, and not every user
      slurm_error("hangsight: ignoring '%s' in plugstack.conf; expected rundir=/PATH or optout=yes|no",
                  argument);
    }
  }
  return site;
}

Text run_dir_on_this_node(const Site& site) {
  // slurmstepd's own variable. The job has one of the same name, which it can set to any path.
  const std::string_view node = own_variable("SLURMD_NODENAME");
  Text path;
  std::string_view rest = site.run_dir;
  for (std::size_t mark = 0; (mark = rest.find("%n")) != std::string_view::npos;
       rest.remove_prefix(mark + 2)) {
    if (node.empty()) return {};
    path.append(up_to(rest, mark)).append(node);
  }
  return path.append(rest);
}

}  // namespace hangsight::spank
