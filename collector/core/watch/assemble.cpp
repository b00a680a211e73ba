#include "core/watch/assemble.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace hangsight {
namespace {

template <class T>
void append(std::vector<T>& all, std::vector<T>& more) {
  all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

void add_part(Snapshot& whole, std::map<Stack, StackId>& known, Snapshot part) {
  std::vector<StackId> ids;
  ids.reserve(part.stacks.size());
  for (Stack& stack : part.stacks) {
    ids.push_back(known.try_emplace(std::move(stack), static_cast<StackId>(known.size())).first->second);
  }
  for (Process& process : part.processes) {
    for_each_stack_id(
        process, [&](StackId& id) { id = id < ids.size() ? ids[id] : std::numeric_limits<StackId>::max(); });
  }
  append(whole.processes, part.processes);
  append(whole.nodes, part.nodes);
  append(whole.gaps, part.gaps);
  for (std::string& way : part.ways_out) {
    if (std::ranges::count(whole.ways_out, way) == 0) whole.ways_out.push_back(std::move(way));
  }
  if (!part.output_tail.empty()) whole.output_tail = std::move(part.output_tail);
}

// A process is large, so they are put in order with no second list of them.
void sort_by_rank(std::vector<Process>& processes) {
  std::vector<std::size_t> source(processes.size());
  std::iota(source.begin(), source.end(), 0);
  std::ranges::stable_sort(
      source, {}, [&](std::size_t at) { return std::pair(processes[at].rank, !processes[at].principal); });
  for (std::size_t start = 0; start < source.size(); ++start) {
    std::size_t at = start;
    while (source[at] != start) {
      std::swap(processes[at], processes[source[at]]);
      at = std::exchange(source[at], at);
    }
    source[at] = at;
  }
}

// Whether the death says of itself that nobody asked for it.
bool has_marked_death(const Process& process) {
  const auto& mpi = process.mpi;
  return process.death && (process.death->out_of_memory ||
                           (mpi && (mpi->fatal_signal || (mpi->error && !mpi->error->survived))));
}

}  // namespace

Snapshot assemble(const Look& look, const Job& job, std::vector<Snapshot> parts) {
  Snapshot whole = look.frame;
  std::map<Stack, StackId> known;
  std::size_t processes = 0;
  for (const Snapshot& part : parts) processes += part.processes.size();
  whole.processes.reserve(processes);
  for (Snapshot& part : parts) add_part(whole, known, std::move(part));
  whole.stacks.resize(known.size());
  while (!known.empty()) {
    auto entry = known.extract(known.begin());
    whole.stacks[entry.mapped()] = std::move(entry.key());
  }
  sort_by_rank(whole.processes);

  if (std::ranges::count(job.limited_steps, look.step) > 0)
    whole.ways_out.emplace_back("the step has its own time limit");
  const bool by_slurm = job.state == JobState::ended_by_slurm || job.state == JobState::node_failed ||
                        job.state == JobState::pending;
  const bool in_doubt = (!look.unmarked_deaths_count || job.state == JobState::forgotten) &&
                        std::ranges::none_of(whole.processes, has_marked_death);
  whole.ended_from_outside = whole.lost.empty() && (by_slurm || in_doubt);
  return whole;
}

}  // namespace hangsight
