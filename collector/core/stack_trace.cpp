#include "core/stack_trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/diagnosis/describe.h"
#include "core/text.h"

namespace hangsight {
namespace {

// A rank that has completed a call more recently may have moved on between the reading of its page and of
// its stack.
constexpr Duration settled_after = 1s;

Place remark(std::string text) { return {PlaceRole::remark, std::move(text)}; }

RecordedCall call_of(const Process& process, Tid thread) {
  if (!process.mpi) return {};
  const auto found = std::ranges::find(process.mpi->calls, thread, &ThreadCall::thread);
  if (found == process.mpi->calls.end()) return {};
  return {found->operation.call, !found->polling && (process.death || process.mpi_quiet >= settled_after)};
}

bool waits_for_child(const Process& process) {
  return std::ranges::count(process.threads, Activity::child, &Thread::activity) > 0;
}

bool runs_the_program(const ThreadTrace& trace) {
  return std::ranges::any_of(trace.samples, [](const Outline& sample) {
    return std::ranges::count(sample, PlaceRole::user, &Place::role) > 0;
  });
}

// MPI's own threads and the idle workers of a pool have no part in a stall.
bool takes_part(const Process& process, const Thread& thread, const ThreadTrace& trace) {
  if (!call_of(process, thread.id).name.empty()) return true;
  const bool helps_mpi = process.mpi && std::ranges::count(process.mpi->init_threads, thread.id) > 0;
  return !helps_mpi && runs_the_program(trace);
}

void put_before(ThreadTrace& trace, const Place& place) {
  for (Outline& sample : trace.samples) sample.insert(sample.begin(), place);
}

class Tracer {
 public:
  Tracer(const Snapshot& snapshot, bool every_thread) : snapshot_(snapshot), every_thread_(every_thread) {}

  std::vector<ThreadTrace> traces_of(const Process& process) {
    std::vector<ThreadTrace> traces = failures_of(process);
    for (const Thread& thread : process.threads) {
      ThreadTrace trace = trace_of(process, thread);
      if (&thread != &process.threads.front()) {
        if (!every_thread_ && !takes_part(process, thread, trace)) continue;
        put_before(trace, remark(every_thread_ ? "thread " + thread.name : "another thread"));
      }
      if (!process.principal) {
        put_before(trace, remark(fmt::format("process {}", base_name(process.executable))));
      }
      traces.push_back(std::move(trace));
    }
    if (traces.empty() && process.principal) {
      Outline outline =
          outline_at(std::nullopt, call_of(process, process.mpi ? process.mpi->main_thread : 0));
      outline.push_back(remark(process.death ? "ended, no stack" : "no stack"));
      traces.push_back({process.rank, {std::move(outline)}, true});
    }
    return traces;
  }

 private:
  // Many ranks share a stack, so each is outlined once.
  const Outline& outline_at(std::optional<StackId> id, const RecordedCall& call) {
    const auto [found, fresh] = outlines_.try_emplace({id, call});
    if (fresh) found->second = outline_of(stack_at(id), call);
    return found->second;
  }

  const Stack& stack_at(std::optional<StackId> id) const {
    static const Stack missing;
    return id && *id < snapshot_.stacks.size() ? snapshot_.stacks[*id] : missing;
  }

  ThreadTrace trace_of(const Process& process, const Thread& thread) {
    ThreadTrace trace{.rank = process.rank, .at_rest = thread.activity != Activity::running};
    const RecordedCall call = call_of(process, thread.id);
    for (const StackId id : thread.samples) {
      if (!stack_at(id).frames.empty()) trace.samples.push_back(outline_at(id, call));
    }
    if (trace.samples.empty()) {
      trace.samples.push_back(outline_at(std::nullopt, call));
      trace.samples.front().push_back(remark("no stack"));
    }
    if (const Stack& python = stack_at(thread.python); !python.frames.empty()) {
      for (Outline& sample : trace.samples) sample = with_python(sample, python);
    }
    return trace;
  }

  std::vector<ThreadTrace> failures_of(const Process& process) {
    std::vector<ThreadTrace> traces;
    if (!process.mpi) return traces;
    const auto add = [&](std::optional<StackId> stack, const RecordedCall& call, std::string ending) {
      Outline outline = outline_at(stack, call);
      outline.push_back(remark(std::move(ending)));
      traces.push_back({process.rank, {std::move(outline)}, true});
    };
    const auto& error = process.mpi->error;
    if (error && (every_thread_ || !error->survived)) {
      add(error->stack, {error->operation.call, true},
          error->error_class.empty() ? "failed" : error->error_class);
    }
    if (const auto& fatal = process.mpi->fatal_signal) {
      add(fatal->stack, call_of(process, fatal->thread), signal_name(fatal->number));
    }
    return traces;
  }

  const Snapshot& snapshot_;
  bool every_thread_;
  std::map<std::pair<std::optional<StackId>, RecordedCall>, Outline> outlines_;
};

}  // namespace

void for_each_trace(const Snapshot& snapshot, const TraceChoice& choice,
                    const std::function<void(const ThreadTrace&)>& visit) {
  RankSet parents;
  for (const Process& process : snapshot.processes) {
    if (process.principal && waits_for_child(process)) parents.add(process.rank);
  }
  Tracer tracer(snapshot, choice.every_thread);
  for (const Process& process : snapshot.processes) {
    if (choice.only && !choice.only->contains(process.rank)) continue;
    const bool awaited_child = parents.contains(process.rank) && !waits_for_child(process);
    if (!choice.every_thread && !process.principal && !awaited_child) continue;
    for (const ThreadTrace& trace : tracer.traces_of(process)) visit(trace);
  }
}

}  // namespace hangsight
