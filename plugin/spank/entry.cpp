// SPANK's entry points. They only route by context, and never return an error, which could fail a job.
#include "site.h"
#include "submission.h"
#include "watched_step.h"

namespace {

using namespace hangsight::spank;

constinit Site site;
constinit WatchedStep step;

bool is_submitting() { return spank_context() == S_CTX_LOCAL || spank_context() == S_CTX_ALLOCATOR; }

}  // namespace

// In C++, the constants that SPANK_PLUGIN defines are private unless they are declared first.
extern "C" {
extern const char plugin_name[];
extern const char plugin_type[];
extern const unsigned int plugin_version;
extern const unsigned int spank_plugin_version;
SPANK_PLUGIN(hangsight, 1)
}

int slurm_spank_init(spank_t spank, int count, char** arguments) {
  site = read_site({arguments, static_cast<std::size_t>(count)});
  if (is_submitting()) forget_enclosing_options();
  if (is_submitting() || spank_context() == S_CTX_REMOTE) register_options(spank, site);
  return ESPANK_SUCCESS;
}

int slurm_spank_init_post_opt(spank_t spank, int, char**) {
  if (is_submitting()) pass_on_choices();
  if (spank_context() == S_CTX_REMOTE) step.begin(spank, site);
  return ESPANK_SUCCESS;
}

int slurm_spank_task_post_fork(spank_t spank, int, char**) {
  step.task_forked(spank);
  return ESPANK_SUCCESS;
}

int slurm_spank_task_init(spank_t spank, int, char**) {
  step.prepare_task(spank);
  return ESPANK_SUCCESS;
}

int slurm_spank_task_exit(spank_t spank, int, char**) {
  step.task_exited(spank);
  return ESPANK_SUCCESS;
}

int slurm_spank_exit(spank_t, int, char**) {
  step.finish();
  return ESPANK_SUCCESS;
}
