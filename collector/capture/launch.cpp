#include "capture/launch.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>

#include "codec/codec.h"
#include "core/text.h"
#include "os/command.h"

namespace hangsight {
namespace {

// The helper has parsed files that the job controls, so its answer is checked before anything indexes by it.
bool answers(Capture& result, const CaptureOrder& order) {
  if (result.processes.size() != order.targets.size()) return false;
  bool sound = true;
  const auto check = [&](StackId id) { sound = sound && id < result.stacks.size(); };
  for (std::size_t i = 0; i < order.targets.size(); ++i) {
    CapturedProcess& captured = result.processes[i];
    for_each_stack_id(captured.process, check);
    std::ranges::for_each(captured.remains, check);
    sound = sound && captured.process.pid == order.targets[i].id.pid &&
            captured.remains.size() == order.targets[i].remains.stacks.size();
  }
  return sound;
}

// Each line that the helper prints is a whole answer, and better than the one before.
std::optional<Capture> best_answer(std::string_view output, const CaptureOrder& order) {
  for (auto lines = split(output, '\n'); !lines.empty(); lines.pop_back()) {
    auto result = decode<Capture>(lines.back());
    if (result && answers(*result, order)) return *std::move(result);
  }
  return std::nullopt;
}

Capture nothing_read(const CaptureOrder& order, const std::string& reason) {
  Capture result{.stacks = {Stack{.cut_short = true}}, .gaps = {reason}};
  for (const CaptureTarget& target : order.targets) {
    result.processes.push_back(
        {.process = {.pid = target.id.pid, .executable = target.remains.executable},
         .remains = std::vector<StackId>(target.remains.stacks.size()),
         .gaps = {fmt::format("cannot read pid {}: the capture failed", target.id.pid)}});
  }
  return result;
}

std::string trouble_with(const CommandResult& run, const CaptureOrder& order) {
  if (run.cut_off) return "the capture was cut off; its deadline is " + clock_text(order.deadline);
  if (WIFSIGNALED(run.status))
    return fmt::format("the capture helper died of signal {}", WTERMSIG(run.status));
  const auto lines = split(run.errors, '\n');
  return fmt::format("the capture helper failed: {}", lines.empty() ? "it gave no answer" : lines.back());
}

}  // namespace

Capture capture(const std::string& helper, const CaptureOrder& order) {
  const auto run = run_command({.arguments = {helper},
                                .input = encode(order),
                                .environment = {"LD_PRELOAD", "DEBUGINFOD_URLS"},
                                .deadline = order.deadline});
  if (!run) return nothing_read(order, run.error());
  auto result = best_answer(run->output, order);
  if (!result) return nothing_read(order, trouble_with(*run, order));
  if (!run->succeeded()) result->gaps.push_back(trouble_with(*run, order));
  return *std::move(result);
}

}  // namespace hangsight
