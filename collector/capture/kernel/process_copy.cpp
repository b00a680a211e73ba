#include "capture/kernel/process_copy.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <span>
#include <thread>

#include "capture/bounds.h"
#include "capture/kernel/proc_text.h"
#include "core/text.h"
#include "os/clocks.h"
#include "os/files.h"

namespace hangsight {
namespace {

using Looks = std::vector<std::pair<Tid, ThreadLook>>;

std::optional<std::uint64_t> start_ticks_of(Pid pid) {
  const std::string stat = text_in(fmt::format("/proc/{}/stat", pid));
  // The name may hold blanks and brackets. The start time is the twentieth field after it.
  const auto fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), ' ');
  return fields.size() > 19 ? number_in<std::uint64_t>(fields[19]) : std::nullopt;
}

// The kernel gives a process's files in /proc to root if its user may not read its memory, as after setuid.
Result<> check_identity(ProcessId id, const std::string& folder, std::uint32_t uid) {
  const auto owners = numbers_after(text_in(folder + "/status"), "Uid:");
  struct stat memory{};
  if (stat((folder + "/mem").c_str(), &memory) != 0 || owners.empty() ||
      start_ticks_of(id.pid) != id.start_ticks) {
    return failure("it has ended");
  }
  if (std::ranges::any_of(owners, [&](std::uint32_t owner) { return owner != uid; })) {
    return failure("it belongs to another user");
  }
  if (memory.st_uid != uid) return failure("it is privileged, or has forbidden debugging");
  return {};
}

// The main thread first.
Looks look_at_threads(Pid pid, std::vector<std::string>& gaps) {
  std::vector<Tid> ids;
  for (const std::string& name : list_folder(fmt::format("/proc/{}/task", pid))) {
    ids.push_back(number_in<Tid>(name).value_or(0));
  }
  std::ranges::sort(ids, {}, [&](Tid id) { return std::pair(id != pid, id); });
  if (ids.size() > capture_limits::threads) {
    gaps.push_back(fmt::format("pid {} has {} threads; only the first {} have stacks", pid, ids.size(),
                               capture_limits::threads));
  }
  Looks looks;
  for (const Tid id : ids) {
    if (auto look = look_at_thread(pid, id)) looks.emplace_back(id, *std::move(look));
  }
  return looks;
}

bool is_mpi_library(std::string_view path) {
  const std::string_view name = base_name(path);
  const std::string_view stem = name.substr(0, name.find_first_of(".-"));
  constexpr auto stems = spelt("libmpi", "libmpich", "libmpi_abi", "libmpi_mt", "libmpi_ibm", "libmpi_cray");
  return std::ranges::count(stems, stem) > 0 || stem.starts_with("libmpi_gnu") ||
         stem.starts_with("libmpi_intel") || stem.starts_with("libmpi_nvidia");
}

bool is_gpu(std::string_view path) {
  constexpr auto devices = spelt("/dev/nvidia", "/dev/kfd", "/dev/dri/render", "/dev/accel/");
  return std::ranges::any_of(devices, [&](std::string_view device) { return path.starts_with(device); });
}

void add_process_facts(const std::string& folder, ModuleHandles& handles, ProcessCopy& copy) {
  Process& process = copy.process;
  process.executable = without_deleted_mark(read_link(folder + "/exe").value_or(""));
  const std::string status = text_in(folder + "/status");
  process.catches_alarm = ((number_after(status, "SigCgt:", 16).value_or(0) >> (SIGALRM - 1)) & 1) != 0;
  copy.groups = numbers_after(status, "Groups:");

  copy.modules = mapped_modules(folder, copy.memory, handles);
  for (const MappedModule& module : copy.modules) {
    if (base_name(module.path) == "libhangsight_probe.so") process.probe_loaded = true;
    if (is_mpi_library(module.path)) process.mpi_module = module.path;
  }

  const std::string descriptors = folder + "/fd/";
  std::vector<std::string> open_files;
  for (const std::string& name : list_folder(descriptors)) {
    open_files.push_back(read_link(descriptors + name).value_or(""));
  }
  process.has_gpu = std::ranges::any_of(open_files, is_gpu);
  copy.connections = connections_among(open_files);
  copy.connections.other_network = read_link(folder + "/ns/net") != read_link("/proc/self/ns/net");
}

std::vector<ThreadSampler> describe_threads(const Looks& looks, ProcessCopy& copy) {
  InnerIds inner_ids;
  for (const auto& [id, look] : looks) inner_ids[look.inner_id] = id;
  const Pid pid = copy.process.pid;
  std::vector<ThreadSampler> samplers;
  for (const auto& [id, look] : looks) {
    if (look.tracer) copy.process.tracer = look.tracer;
    samplers.emplace_back(pid, look, describe_thread(pid, id, look, copy.memory, inner_ids), copy.memory);
  }
  return samplers;
}

// Returns the first reason for which a stack is missing.
Result<> take_samples(std::span<ThreadSampler> samplers, const SamplingPlan& plan) {
  Result<> outcome;
  std::size_t bytes = 0;
  for (std::int32_t round = 0; round < plan.samples; ++round) {
    if (round > 0 && monotonic_now() + plan.gap >= plan.deadline) return failure("the time ran out");
    if (round > 0) std::this_thread::sleep_for(plan.gap);
    for (ThreadSampler& sampler : samplers) {
      if (monotonic_now() >= plan.deadline) return failure("the time ran out");
      if (bytes > capture_limits::process_stack_bytes) {
        return failure(
            fmt::format("they pass the limit of {} MB", capture_limits::process_stack_bytes >> 20));
      }
      const auto copied = sampler.sample(plan.deadline);
      bytes += copied.value_or(0);
      if (!copied && outcome) outcome = failure(copied.error());
    }
  }
  for (ThreadSampler& sampler : samplers) sampler.complete_registers();
  return outcome;
}

void sample_threads(std::span<ThreadSampler> samplers, const SamplingPlan& plan, ProcessCopy& copy) {
  const auto sampled = take_samples(samplers.first(std::min(samplers.size(), capture_limits::threads)), plan);
  if (sampled) return;
  copy.gaps.push_back(
      fmt::format("cannot read every stack of pid {}: {}", copy.process.pid, sampled.error()));
}

ProcessCopy unread(Pid pid, const std::string& cause) {
  return {.process = {.pid = pid}, .gaps = {fmt::format("cannot read pid {}: {}", pid, cause)}};
}

// With no plan, the process's memory is left alone.
ProcessCopy read_process(ProcessId id, std::uint32_t uid, const SamplingPlan* plan) {
  ProcessCopy copy{.process = {.pid = id.pid}};
  const Looks looks = look_at_threads(id.pid, copy.gaps);
  if (looks.empty()) return unread(id.pid, "it has ended");
  // The process's own folder is empty once its main thread has exited.
  const std::string folder = fmt::format("/proc/{}", looks.front().first);
  auto memory = plan != nullptr ? ProcessMemory::open(folder) : failure("it is blocked in the kernel");
  // Only now that the memory is open can the process no longer turn into another behind our back.
  if (const auto ours = check_identity(id, folder, uid); !ours) return unread(id.pid, ours.error());

  const bool readable = memory.has_value();
  if (readable) {
    copy.memory = *std::move(memory);
    add_process_facts(folder, *plan->handles, copy);
  } else {
    copy.gaps.push_back(fmt::format("cannot read the stacks of pid {}: {}", id.pid, memory.error()));
  }
  std::vector<ThreadSampler> samplers = describe_threads(looks, copy);
  if (readable) sample_threads(samplers, *plan, copy);
  for (ThreadSampler& sampler : samplers) copy.threads.push_back(std::move(sampler).finish());
  return copy;
}

}  // namespace

ProcessCopy copy_process(ProcessId id, const SamplingPlan& plan) { return read_process(id, plan.uid, &plan); }

ProcessCopy glance_at_process(ProcessId id, std::uint32_t uid) { return read_process(id, uid, nullptr); }

}  // namespace hangsight
