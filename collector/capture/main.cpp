// hangsight-capture reads a CaptureOrder on standard input and prints a Capture twice, each on one line:
// first what the kernel shows, then the same with stacks. So a failure in naming loses only the stacks.
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "capture/bounds.h"
#include "capture/kernel/job_copy.h"
#include "capture/naming/job_user.h"
#include "capture/naming/named_capture.h"
#include "codec/codec.h"
#include "os/clocks.h"
#include "os/files.h"

namespace hangsight {
namespace {

Result<CaptureOrder> read_order() {
  std::string text;
  std::array<char, 65536> block;
  while (const std::size_t got = std::fread(block.data(), 1, block.size(), stdin)) {
    text.append(block.data(), got);
    if (text.size() > capture_limits::order_bytes) return failure("the order is too long");
  }
  return decode<CaptureOrder>(text).map_error(
      [](const std::string& cause) { return "standard input holds no capture order: " + cause; });
}

// Each process costs a descriptor or more, and a node can have hundreds.
void allow_many_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void print(const Capture& result) {
  std::puts(encode(result).c_str());
  std::fflush(stdout);
}

// A child has none of the threads that copying may have left behind, which would keep their privileges.
Result<> name_as_user(const CaptureOrder& order, const JobCopy& copy, Instant deadline) {
  const pid_t child = fork();
  if (child < 0) return failure(system_error_text("cannot start naming the stacks"));
  if (child == 0) {
    const auto became = become_job_user(order, copy);
    if (became) print(named_capture(order, copy, deadline));
    if (!became) fmt::print(stderr, "{}\n", became.error());
    _exit(became ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status))
    return failure(fmt::format("naming the stacks died of signal {}", WTERMSIG(status)));
  if (status != 0) _exit(EXIT_FAILURE);  // The child has said why.
  return {};
}

Result<> carry_out(const CaptureOrder& order) {
  const Instant start = monotonic_now();
  allow_many_descriptors();
  const JobCopy copy = copy_job(order, start + order.deadline / 2);
  print(without_stacks(order, copy));
  return name_as_user(order, copy, start + order.deadline * 9 / 10);
}

}  // namespace
}  // namespace hangsight

int main() {
  const auto done = hangsight::read_order().and_then(hangsight::carry_out);
  if (!done) fmt::print(stderr, "{}\n", done.error());
  _exit(done ? EXIT_SUCCESS : EXIT_FAILURE);
}
