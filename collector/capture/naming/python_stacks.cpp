#include "capture/naming/python_stacks.h"

#include <fmt/core.h>

#include <algorithm>

#include "capture/bounds.h"
#include "codec/json.h"
#include "core/text.h"
#include "os/command.h"

namespace hangsight {
namespace {

Stack stack_of(const Json& thread) {
  Stack stack;
  for (const Json& frame : thread.at("frames")) {
    stack.cut_short = stack.frames.size() == capture_limits::frames;
    if (stack.cut_short) break;
    stack.frames.push_back(
        {.function = frame.at("name").get<std::string>().substr(0, capture_limits::name_bytes),
         .file = frame.at("filename"),
         .line = frame.at("line"),
         .module = "python"});
  }
  std::ranges::reverse(stack.frames);
  return stack;
}

// Without stopping the process, py-spy learns the kernel's thread ids only from Python 3.11 on.
std::optional<Tid> id_of(const Json& thread, Pid pid, bool only_thread) {
  if (const Json& id = thread.at("os_thread_id"); id.is_number()) return id.get<Tid>();
  if (only_thread || thread.at("thread_name") == "MainThread") return pid;
  return std::nullopt;
}

Result<PythonStacks> stacks_in(const Json& threads, Pid pid) {
  try {
    PythonStacks stacks;
    for (const Json& thread : threads) {
      if (const auto id = id_of(thread, pid, threads.size() == 1)) stacks[*id] = stack_of(thread);
    }
    return stacks;
  } catch (const Json::exception& error) {
    return failure(error.what());
  }
}

}  // namespace

bool runs_python(const ProcessCopy& process) {
  return base_name(process.process.executable).starts_with("python") ||
         std::ranges::any_of(process.modules, [](const MappedModule& module) {
           return base_name(module.path).starts_with("libpython");
         });
}

Result<PythonStacks> python_stacks(Pid pid, Duration patience) {
  const auto run =
      run_command({.arguments = {"py-spy", "dump", "--nonblocking", "--json", "--pid", std::to_string(pid)},
                   .deadline = patience});
  if (!run) return PythonStacks{};
  if (run->cut_off) return failure("py-spy did not finish in time");
  const auto complaints = split(run->errors, '\n');
  if (!run->succeeded())
    return failure(fmt::format("py-spy failed: {}", complaints.empty() ? "" : complaints[0]));
  return parse_json(run->output).and_then([&](const Json& threads) { return stacks_in(threads, pid); });
}

}  // namespace hangsight
