// One next step for each kind.
#include <fmt/core.h>

#include <csignal>

#include "core/diagnosis/explain.h"
#include "core/host_list.h"

namespace hangsight::diagnosis {

std::string user_advice_for(Kind kind) {
  switch (kind) {
    case Kind::none: break;
    case Kind::node_lost: return "Your program is not at fault. Run it again on other nodes.";
    case Kind::frozen:
      return "If you stopped the rank yourself, continue it. Otherwise run the job again on other nodes.";
    case Kind::comm_exhaustion:
      return "Call MPI_Comm_free on the communicators made there, or make one and reuse it.";
    case Kind::early_exit:
      return "Look in the output for why the rank left. On an error, call MPI_Abort rather than MPI_Finalize "
             "or exit.";
    case Kind::startup:
      return "Check what the late ranks do before MPI_Init: a licence, a file, a wrapper script.";
    case Kind::io_blocked:
      return "Check who should write, read or unlock that file. A batch job has nobody to answer a prompt.";
    case Kind::thread_deadlock:
      return "Take the locks in the same order in every thread, and release them on every path.";
    case Kind::straggler:
      return "If this is a long phase of your program, do nothing. To have such jobs ended, set "
             "--hangsight-silence.";
    case Kind::stuck_in_mpi:
      return "Run the job again on other nodes. If it stops in the same call, check its buffers and try "
             "another MPI.";
    case Kind::collective_mismatch:
      return "Every member must call the same collectives in the same order, with the same root and size. "
             "Look for a branch that only some ranks take.";
    case Kind::unmatched_message:
      return "Check that the send is made on every path, with the receive's tag and communicator.";
    case Kind::deadlock:
      return "Change the order of these calls on one side, or use MPI_Sendrecv or nonblocking calls.";
    case Kind::idle: return "Check what the job is waiting for. If that will never come, cancel the job.";
    case Kind::silent:
      return "If the program is meant to be quiet for so long, raise --hangsight-silence or print progress.";
    case Kind::mpi_error:
      return "Check the arguments of that call, and whether something has overwritten or freed them.";
    case Kind::crash: return "Check the job's memory request, and whether somebody killed the process.";
  }
  return "";
}

std::string crash_advice_for(int signal, bool from_outside) {
  if (signal == SIGKILL) return user_advice_for(Kind::crash);
  switch (from_outside ? SIGTERM : signal) {
    case SIGSEGV:
    case SIGBUS: return "Run that code with -fsanitize=address or -fcheck=bounds, and check the stack limit.";
    case SIGABRT: return "Look in the output for a failed assertion or an uncaught exception.";
    case SIGFPE: return "Look there for a division by zero, an overflow or a NaN.";
    case SIGILL: return "Build the program for the processors of that node.";
    default: return "Find out what sent that signal.";
  }
}

std::string admin_advice_for(const Finding& finding) {
  if (finding.culprit_nodes.empty()) return "";
  const std::string nodes = shortened(fold_hosts(finding.culprit_nodes));
  switch (finding.kind) {
    case Kind::node_lost: return fmt::format("Check the power, console and network of {}.", nodes);
    case Kind::frozen:
      return fmt::format("Find out what stopped the process on {}: a signal, a tracer or a cgroup freezer.",
                         nodes);
    case Kind::stuck_in_mpi: return fmt::format("Check the links and the kernel log of {}.", nodes);
    case Kind::io_blocked:
      return fmt::format("If the file is on a shared file system, check its mount on {}.", nodes);
    default: return "";
  }
}

}  // namespace hangsight::diagnosis
