// Under Yama, a user's process may trace only its descendants, and the capture helper of `hangsight run` is
// no ancestor of the command.
#include <sys/prctl.h>

#include <cerrno>
#include <climits>
#include <cstdlib>

#include "hangsight/abi/handover.h"

namespace hangsight::probe {
namespace {

// A process has one such tracer. This comes first, so that a choice of the program's or of MPI's replaces it.
[[gnu::constructor]] void allow_tracer() {
  const char* text = secure_getenv(abi::tracer_variable);
  if (text == nullptr) return;
  const int saved_errno = errno;
  // To the kernel, -1 means anybody.
  const long pid = std::strtol(text, nullptr, 10);
  if (pid > 0 && pid <= INT_MAX) prctl(PR_SET_PTRACER, pid, 0L, 0L, 0L);
  errno = saved_errno;
}

}  // namespace
}  // namespace hangsight::probe
