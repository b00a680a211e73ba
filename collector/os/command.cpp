#include "os/command.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "core/text.h"
#include "os/clocks.h"
#include "os/descriptor.h"
#include "os/files.h"
#include "os/spawn.h"

namespace hangsight {
namespace {

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;
};

Pipe make_pipe() {
  std::array<int, 2> ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// A file and not a pipe, so that a command which never reads cannot block us.
Descriptor file_holding(const std::string& input) {
  Descriptor file(memfd_create("input", MFD_CLOEXEC));
  if (pwrite(file.get(), input.data(), input.size(), 0) != static_cast<ssize_t>(input.size())) return {};
  return file;
}

// Returns whether both pipes came to their end within the limits.
bool drain(int output, int errors, Instant deadline, std::size_t most_output, CommandResult& result) {
  std::array<pollfd, 2> pipes{pollfd{output, POLLIN, 0}, pollfd{errors, POLLIN, 0}};
  const std::array<std::string*, 2> texts{&result.output, &result.errors};
  std::array<char, 65536> block;
  while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
    const Duration left = deadline - monotonic_now();
    if (left <= 0ms || result.output.size() + result.errors.size() > most_output) return false;
    if (poll(pipes.data(), pipes.size(), static_cast<int>(std::min<Duration>(left, 1min).count())) <= 0)
      continue;
    for (std::size_t i = 0; i < pipes.size(); ++i) {
      if (pipes[i].revents == 0) continue;
      const ssize_t got = TEMP_FAILURE_RETRY(read(pipes[i].fd, block.data(), block.size()));
      if (got > 0) texts[i]->append(block.data(), static_cast<std::size_t>(got));
      if (got <= 0) pipes[i].fd = -1;
    }
  }
  return true;
}

bool reap(pid_t child, Instant deadline, int& status) {
  for (auto pause = 50us; waitpid(child, &status, WNOHANG) == 0; pause = std::min(pause * 2, 20000us)) {
    if (monotonic_now() >= deadline) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

}  // namespace

Result<CommandResult> run_command(const Command& command) {
  const Descriptor input = file_holding(command.input);
  Pipe output = make_pipe();
  Pipe errors = make_pipe();
  if (!input || !output.read_end || !errors.read_end) {
    return failure(system_error_text("cannot run " + command.arguments.front()));
  }
  const auto child = spawn(command.arguments, command.environment,
                           Streams{input.get(), output.write_end.get(), errors.write_end.get()});
  if (!child) return failure(child.error());
  output.write_end = {};
  errors.write_end = {};

  CommandResult result;
  const Instant deadline = monotonic_now() + command.deadline;
  if (drain(output.read_end.get(), errors.read_end.get(), deadline, command.most_output, result) &&
      reap(*child, deadline, result.status)) {
    return result;
  }
  result.cut_off = true;
  kill(-*child, SIGKILL);
  // A process in state D outlives SIGKILL for as long as its mount hangs.
  if (!reap(*child, monotonic_now() + 1s, result.status)) {
    std::thread([pid = *child] { waitpid(pid, nullptr, 0); }).detach();
  }
  return result;
}

Result<std::string> output_of(const Command& command) {
  auto result = run_command(command);
  if (!result) return failure(result.error());
  if (result->succeeded()) return std::move(result->output);
  const std::string& name = command.arguments.front();
  if (result->cut_off)
    return failure(fmt::format("{} did not finish within {}", name, clock_text(command.deadline)));
  const auto lines = split(result->errors.empty() ? result->output : result->errors, '\n');
  return failure(fmt::format("{} failed: {}", name, lines.empty() ? "it did not say why" : lines.back()));
}

}  // namespace hangsight
