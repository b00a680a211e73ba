#include "capture/kernel/job_copy.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <map>

#include "capture/bounds.h"
#include "capture/errand.h"
#include "capture/kernel/node_evidence.h"
#include "os/clocks.h"

namespace hangsight {
namespace {

// How long port counters must stand still before they are believed.
constexpr Duration shortest_port_watch = 200ms;

// A thread that we have stopped must not wait for us to get a CPU. Only root is granted this.
void hurry_this_thread() { setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), -20); }

// All at once, so that the samples of all ranks show the same moments, and none waits for a blocked one.
std::vector<ProcessCopy> copy_processes(const CaptureOrder& order, Instant deadline) {
  const Instant start = monotonic_now();
  const SamplingPlan plan{.uid = order.uid,
                          .samples = std::clamp(order.samples, 1, capture_limits::samples),
                          .gap = order.sample_gap,
                          .deadline = start + (deadline - start) * 4 / 5};
  std::map<std::size_t, Errand<ProcessCopy>> errands;
  for (std::size_t i = 0; i < order.targets.size() && errands.size() < capture_limits::processes; ++i) {
    if (!order.targets[i].alive) continue;
    errands.emplace(i, [id = order.targets[i].id, plan] {
      hurry_this_thread();
      return copy_process(id, plan);
    });
  }

  std::vector<ProcessCopy> copies(order.targets.size());
  for (std::size_t i = 0; i < copies.size(); ++i) {
    const CaptureTarget& target = order.targets[i];
    if (const auto errand = errands.find(i); errand != errands.end()) {
      auto copy = errand->second.result_by(deadline);
      copies[i] = copy ? *std::move(copy) : glance_at_process(target.id, order.uid);
    } else if (target.alive) {
      copies[i].gaps = {fmt::format("cannot read pid {}: a capture is limited to {} processes", target.id.pid,
                                    capture_limits::processes)};
    }
    copies[i].process.pid = target.id.pid;
    if (copies[i].process.executable.empty()) copies[i].process.executable = target.remains.executable;
  }
  return copies;
}

}  // namespace

JobCopy copy_job(const CaptureOrder& order, Instant deadline) {
  const Instant start = monotonic_now();
  const auto ports_before = read_ports("");
  JobCopy job{.processes = copy_processes(order, deadline)};
  if (order.samples > capture_limits::samples) {
    job.gaps.push_back(fmt::format("a capture is limited to {} samples", capture_limits::samples));
  }

  if (std::ranges::any_of(job.processes, [](const ProcessCopy& copy) { return copy.connections.rdma; })) {
    std::this_thread::sleep_until(std::min(start + shortest_port_watch, deadline));
  }
  const auto ports_after = read_ports("");
  job.node = node_evidence("", ports_before, ports_after);

  const NetworkState network{.tcp = read_tcp_sockets(), .rdma_still = ports_still(ports_before, ports_after)};
  for (ProcessCopy& copy : job.processes) {
    const bool was_read = !copy.modules.empty();
    if (was_read) add_traffic(copy.connections, network, order.timeout, copy.process);
  }
  return job;
}

Capture without_stacks(const CaptureOrder& order, const JobCopy& copy) {
  Capture result{.stacks = {Stack{.cut_short = true}}, .node = copy.node, .gaps = copy.gaps};
  for (std::size_t i = 0; i < copy.processes.size(); ++i) {
    const ProcessCopy& from = copy.processes[i];
    CapturedProcess& to = result.processes.emplace_back(
        CapturedProcess{.process = from.process,
                        .remains = std::vector<StackId>(order.targets[i].remains.stacks.size()),
                        .gaps = from.gaps});
    for (const ThreadCopy& thread : from.threads) to.process.threads.push_back(thread.thread);
    // Only the stacks can show that nothing moves through shared memory.
    if (to.process.traffic == Traffic::still) to.process.traffic = Traffic::unknown;
  }
  return result;
}

}  // namespace hangsight
