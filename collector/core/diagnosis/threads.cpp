#include "core/diagnosis/threads.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "core/diagnosis/describe.h"
#include "core/text.h"

namespace hangsight::diagnosis {
namespace {

bool sleeps_until_woken_from_within(const Thread* thread) {
  return thread->activity == Activity::futex && !thread->shared_futex;
}

const Thread* first_in_io(const Process& process) {
  for (const Thread* thread : own_threads(process)) {
    if (thread->activity == Activity::io) return thread;
  }
  return nullptr;
}

std::string file_name(const BlockedFile& file) {
  std::string path = shortened(file.path, 200);
  if (file.descriptor == 0) return fmt::format("standard input ({})", path);
  if (file.descriptor == 1) return fmt::format("standard output ({})", path);
  return path;
}

// The youngest, since a shell usually stands between the rank and the program that it has started.
std::string child_text(const RankState& rank) {
  const auto youngest = std::ranges::max_element(rank.relatives, {}, &Process::pid);
  if (youngest == rank.relatives.end() || (*youngest)->pid < rank.process->pid) return "";
  return fmt::format(" ({}, pid {})", shortened(base_name((*youngest)->executable)), (*youngest)->pid);
}

}  // namespace

const Thread* find_thread(const Process& process, Tid id) {
  const auto found = std::ranges::find(process.threads, id, &Thread::id);
  return found == process.threads.end() ? nullptr : &*found;
}

std::vector<const Thread*> own_threads(const Process& process) {
  std::vector<const Thread*> threads;
  for (const Thread& thread : process.threads) {
    if (!process.mpi || std::ranges::count(process.mpi->init_threads, thread.id) == 0)
      threads.push_back(&thread);
  }
  return threads;
}

bool is_stopped(const Process& process) {
  if (process.threads.empty()) return false;
  const Thread& main = process.threads.front();
  // The cgroup freezer shows only in the wait channel.
  return main.activity == Activity::stopped || main.activity == Activity::debugged ||
         main.wait_channel.ends_with("refrigerator") || main.wait_channel == "do_freezer_trap" ||
         main.wait_channel == "get_signal";
}

bool is_debugged(const Process& process) {
  return process.tracer || std::ranges::count(process.threads, Activity::debugged, &Thread::activity) > 0;
}

bool is_self_locked(const Process& process) {
  const std::vector<const Thread*> threads = own_threads(process);
  return !threads.empty() && std::ranges::all_of(threads, sleeps_until_woken_from_within);
}

std::vector<const Thread*> lock_cycle(const Process& process) {
  std::unordered_map<Tid, const Thread*> unvisited;
  for (const Thread& thread : process.threads) {
    if (thread.activity == Activity::futex && thread.awaited_thread) unvisited.emplace(thread.id, &thread);
  }
  for (const Thread& start : process.threads) {
    std::vector<const Thread*> path;
    Tid next = start.id;
    while (const auto taken = unvisited.extract(next)) {
      path.push_back(taken.mapped());
      next = *path.back()->awaited_thread;
    }
    const auto closes = std::ranges::find(path, next, &Thread::id);
    if (closes != path.end()) return {closes, path.end()};
  }
  return {};
}

bool has_free_mpi_thread(const RankState& rank) {
  if (!rank.mpi()) return false;
  const bool any_may_call = rank.mpi()->level >= ThreadLevel::serialized;
  return std::ranges::any_of(own_threads(*rank.process), [&](const Thread* thread) {
    const bool in_call = std::ranges::count(rank.calls, thread->id, &ThreadCall::thread) > 0;
    if (in_call || thread == rank.thread() || sleeps_until_woken_from_within(thread)) return false;
    return any_may_call || thread->id == rank.mpi()->main_thread;
  });
}

const Thread* thread_blocked_on_file(const RankState& rank) {
  const Thread* main = telling_thread(rank);
  if (main == nullptr || std::ranges::any_of(rank.relatives, &Process::computes)) return nullptr;
  if (main->activity == Activity::io) return main;
  if (main->activity != Activity::child) return nullptr;
  for (const Process* relative : rank.relatives) {
    if (const Thread* thread = first_in_io(*relative)) return thread;
  }
  return nullptr;
}

const Thread* telling_thread(const RankState& rank) {
  const Thread* main = rank.thread();
  if (main == nullptr || rank.stance != Stance::outside) return main;
  if (!rank.calls.empty() && rank.mpi()) {
    if (const Thread* beside = find_thread(*rank.process, rank.mpi()->main_thread)) main = beside;
  }
  if (main->activity != Activity::futex) return main;
  for (const Thread* thread : own_threads(*rank.process)) {
    const bool in_call = std::ranges::count(rank.calls, thread->id, &ThreadCall::thread) > 0;
    if (!in_call && thread->activity == (rank.process->computes ? Activity::running : Activity::io))
      return thread;
  }
  return main;
}

std::string blocked_file_text(const Thread& thread) {
  const std::string call = thread.system_call.empty() ? "file I/O" : shortened(thread.system_call);
  if (!thread.file) return "in " + call;
  std::string text = fmt::format("in {} on {}", call, file_name(*thread.file));
  if (!thread.file->lock_holder.empty()) text += ", locked by " + shortened(thread.file->lock_holder);
  return text;
}

std::string activity_text(const RankState& rank) {
  if (const Thread* blocked = thread_blocked_on_file(rank)) return "blocks " + blocked_file_text(*blocked);
  const Thread* thread = telling_thread(rank);
  // A thread that spins in MPI beside it uses a CPU too.
  const bool runs = rank.calls.empty() || thread == nullptr || thread->activity == Activity::running;
  if (rank.process->computes && runs) return "computes";
  switch (thread != nullptr ? thread->activity : Activity::unknown) {
    case Activity::running: return "runs now and then";
    case Activity::timed:
      return thread->sleep_length >= 1s ? "sleeps for " + clock_text(*thread->sleep_length)
                                        : "sleeps on a timer";
    case Activity::futex: return "waits on a lock or a condition";
    case Activity::io:
    case Activity::child: return "waits for a child process" + child_text(rank);
    case Activity::endless: return "sleeps with no timeout";
    case Activity::disk: return "sleeps in the kernel (state D)";
    case Activity::stopped:
    case Activity::debugged: return "is stopped";
    case Activity::unknown: break;
  }
  return "does something that we could not read";
}

}  // namespace hangsight::diagnosis
