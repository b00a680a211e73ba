#include "capture/naming/job_user.h"

#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>

#include "os/files.h"

namespace hangsight {
namespace {

// A live process has the groups that Slurm gave the job, and asking it cannot hang as a directory server can.
bool take_groups(const CaptureOrder& order, const JobCopy& copy) {
  for (const ProcessCopy& process : copy.processes) {
    if (!process.modules.empty()) return setgroups(process.groups.size(), process.groups.data()) == 0;
  }
  const passwd* user = getpwuid(order.uid);
  return (user != nullptr ? initgroups(user->pw_name, order.gid) : setgroups(0, nullptr)) == 0;
}

}  // namespace

Result<> become_job_user(const CaptureOrder& order, const JobCopy& copy) {
  if (geteuid() != 0 || order.uid == 0) return {};
  // The last check is for the id -1, which these calls take to mean "no change".
  const bool became = take_groups(order, copy) && setresgid(order.gid, order.gid, order.gid) == 0 &&
                      setresuid(order.uid, order.uid, order.uid) == 0 && geteuid() == order.uid &&
                      getegid() == order.gid;
  // The user must not be able to debug this process, and so write its answer.
  if (became && prctl(PR_SET_DUMPABLE, 0) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0) return {};
  return failure(system_error_text(fmt::format("cannot become user {}", order.uid)));
}

}  // namespace hangsight
