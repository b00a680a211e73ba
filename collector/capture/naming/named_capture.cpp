#include "capture/naming/named_capture.h"

#include <fmt/core.h>

#include <algorithm>

#include "capture/bounds.h"
#include "capture/errand.h"
#include "capture/naming/job_files.h"
#include "capture/naming/memory_traffic.h"
#include "capture/naming/python_stacks.h"
#include "capture/naming/stack_table.h"
#include "os/clocks.h"

namespace hangsight {
namespace {

using PythonErrands = std::map<std::size_t, Errand<Result<PythonStacks>>>;  // by target

StackId add_trace(const Trace& trace, StackTable& table, CapturedProcess& captured) {
  if (trace.cut_short && trace.locations.size() == capture_limits::frames) {
    std::string gap = fmt::format("a stack of pid {} is cut at the limit of {} frames", captured.process.pid,
                                  capture_limits::frames);
    if (std::ranges::count(captured.gaps, gap) == 0) captured.gaps.push_back(std::move(gap));
  }
  return table.add(trace);
}

void unwind_threads(const ProcessCopy& copy, ModuleLibrary& library, StackTable& table,
                    CapturedProcess& captured) {
  AddressSpace space(copy.modules, library);
  Unwinder unwinder(space, copy.memory);
  captured.process.build_id = space.build_id_of(captured.process.executable);
  for (std::size_t i = 0; i < copy.threads.size(); ++i) {
    for (const StackCopy& sample : copy.threads[i].samples) {
      captured.process.threads[i].samples.push_back(add_trace(unwinder.unwind(sample), table, captured));
    }
  }
}

std::vector<MappedModule> saved_modules(const Remains& remains, const ProcessCopy& live) {
  std::vector<MappedModule> modules;
  for (const LoadedModule& saved : remains.modules) {
    MappedModule module{.path = saved.path, .start = saved.start, .end = saved.end};
    // The loader has no path for the program, and a made-up one for the vdso.
    if (saved.path.empty()) module.path = remains.executable;
    if (saved.path.starts_with("linux-vdso")) module.path = vdso_path;
    // A process that is still alive leads to files that have been deleted, or are in its container.
    const auto mapped = std::ranges::upper_bound(live.modules, saved.start, {}, &MappedModule::end);
    if (mapped != live.modules.end() && mapped->start <= saved.start) module = *mapped;
    module.bias = saved.bias;
    modules.push_back(std::move(module));
  }
  return modules;
}

StackCopy copy_of(const SavedStack& saved) {
  StackCopy copy{.start = saved.memory_start};
  std::ranges::copy(saved.registers, copy.registers.begin());
  copy.bytes.assign(reinterpret_cast<const char*>(saved.memory.data()),
                    saved.memory.size() * sizeof(std::uint64_t));
  return copy;
}

void unwind_remains(const Remains& remains, const ProcessCopy& live, ModuleLibrary& library,
                    StackTable& table, CapturedProcess& captured) {
  AddressSpace space(saved_modules(remains, live), library);
  const ProcessMemory gone;
  Unwinder unwinder(space, gone);
  if (captured.process.build_id.empty()) captured.process.build_id = space.build_id_of(remains.executable);
  for (std::size_t i = 0; i < remains.stacks.size(); ++i) {
    const SavedStack& saved = remains.stacks[i];
    const Trace trace =
        saved.returns.empty() ? unwinder.unwind(copy_of(saved)) : unwinder.trace_of(saved.returns);
    captured.remains[i] = add_trace(trace, table, captured);
  }
}

PythonErrands ask_for_python_stacks(const JobCopy& copy, Duration patience) {
  PythonErrands errands;
  for (std::size_t i = 0; i < copy.processes.size(); ++i) {
    const ProcessCopy& process = copy.processes[i];
    if (process.threads.empty() || !runs_python(process)) continue;
    errands.emplace(i, [pid = process.process.pid, patience] { return python_stacks(pid, patience); });
  }
  return errands;
}

void add_python_stacks(const Result<PythonStacks>& stacks, StackTable& table, CapturedProcess& captured) {
  if (!stacks) {
    captured.gaps.push_back(
        fmt::format("cannot read the Python frames of pid {}: {}", captured.process.pid, stacks.error()));
    return;
  }
  for (Thread& thread : captured.process.threads) {
    if (const auto found = stacks->find(thread.id); found != stacks->end())
      thread.python = table.add(found->second);
  }
}

Traffic traffic_of(const ProcessCopy& copy, const Process& named, const std::vector<Stack>& stacks) {
  Traffic traffic = copy.process.traffic;
  for (std::size_t i = 0; i < copy.threads.size(); ++i) {
    traffic = either(traffic, memory_traffic(named.threads[i], copy.threads[i].samples, stacks));
  }
  return traffic;
}

}  // namespace

Capture named_capture(const CaptureOrder& order, const JobCopy& copy, Instant deadline) {
  // The stacks are worth more than the output or Python's frames, so those do not hold them up for long.
  const Duration patience = (deadline - monotonic_now()) / 4;
  const Instant extras_deadline = monotonic_now() + patience;
  Errand<Result<std::string>> tail(
      [path = order.output_path] { return path.empty() ? "" : output_tail(path); });
  PythonErrands python = ask_for_python_stacks(copy, patience);

  Capture result = without_stacks(order, copy);
  ModuleLibrary library(deadline);
  StackTable table;
  for (std::size_t i = 0; i < copy.processes.size(); ++i) {
    unwind_threads(copy.processes[i], library, table, result.processes[i]);
    unwind_remains(order.targets[i].remains, copy.processes[i], library, table, result.processes[i]);
  }
  library.name_wanted_addresses();
  result.gaps.insert(result.gaps.end(), library.gaps().begin(), library.gaps().end());

  // py-spy is killed when its patience ends, and must be by the time that we exit.
  for (auto& [i, errand] : python) {
    add_python_stacks(errand.result_by(deadline).value_or(failure("the time ran out")), table,
                      result.processes[i]);
  }
  result.stacks = table.stacks();
  for (std::size_t i = 0; i < copy.processes.size(); ++i) {
    Process& process = result.processes[i].process;
    process.traffic = traffic_of(copy.processes[i], process, result.stacks);
  }

  const auto text =
      tail.result_by(extras_deadline)
          .value_or(failure(order.output_path + ": it did not open in time; its mount may hang"));
  if (text) result.output_tail = *text;
  if (!text) result.gaps.push_back("cannot read the job's output in " + text.error());
  return result;
}

}  // namespace hangsight
