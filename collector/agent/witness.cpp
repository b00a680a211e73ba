#include "agent/witness.h"

#include <algorithm>

#include "agent/worlds.h"
#include "capture/launch.h"

namespace hangsight {
namespace {

// A world's history of calls stays about the same size however many ranks share it.
std::size_t recent_calls_for(const PagePulse& pulse) {
  return static_cast<std::size_t>(std::clamp(32'768 / std::max(pulse.size.value_or(1), 1), 32, 1024));
}

void name_saved_stacks(MpiState& mpi, const std::vector<StackId>& named) {
  const auto rename = [&](std::optional<StackId>& id) {
    id = id && *id < named.size() ? std::optional(named[*id]) : std::nullopt;
  };
  for (CreationSite& site : mpi.ledger.sites) rename(site.stack);
  if (mpi.error) rename(mpi.error->stack);
  if (mpi.fatal_signal) rename(mpi.fatal_signal->stack);
}

}  // namespace

Witness::Witness(const Census& census, const Summons& summons, std::string node) : node_(std::move(node)) {
  const Step& any = census.steps().begin()->second.step;
  order_ = {.uid = any.uid, .gid = any.gid, .samples = summons.samples, .timeout = summons.timeout};
  for (const auto& [key, watched] : census.steps()) {
    if (!watched.step.output.empty()) order_.output_path = watched.step.output;
  }
  for (const LocalWorld& world : worlds_of(census)) {
    if (world.id != summons.ref.world) continue;
    for (const Member* member : world.members) {
      const Rank rank = rank_of(*member);
      subjects_.push_back({member->id, rank, world.principals.at(rank) == member, member->executable,
                           member->page, member->vitals, member->death});
    }
  }
}

Process Witness::describe(const Subject& subject, CapturedProcess captured,
                          std::optional<MpiState> mpi) const {
  const Vitals& vitals = subject.vitals;
  Process process = std::move(captured.process);
  process.node = node_;
  process.pid = subject.id.pid;
  process.rank = subject.rank;
  process.principal = subject.principal;
  if (process.executable.empty()) process.executable = subject.executable;
  process.io_quiet = vitals.io_quiet();
  process.mpi_quiet = vitals.io_quiet();
  process.computes = !subject.death && vitals.computes();
  process.death = subject.death;
  // Of a sleep until a given time, as Python's is, the kernel shows only what is left.
  if (!process.threads.empty() && process.threads.front().sleep_length) {
    process.threads.front().sleep_length =
        std::max(*process.threads.front().sleep_length, vitals.longest_sleep());
  }
  if (!mpi) return process;

  process.probe_loaded = true;
  process.mpi_quiet = mpi->progress == vitals.page()->progress ? vitals.mpi_quiet() : Duration{};
  if (!vitals.polling() && !subject.death)
    std::erase_if(mpi->calls, [](const ThreadCall& call) { return call.polling; });
  name_saved_stacks(*mpi, captured.remains);
  process.mpi = std::move(mpi);
  return process;
}

Snapshot Witness::testify(const std::string& helper) const {
  CaptureOrder order = order_;
  std::vector<std::optional<MpiState>> states;
  for (const Subject& subject : subjects_) {
    order.targets.push_back({.id = subject.id, .alive = !subject.death});
    states.emplace_back();
    if (!subject.page) continue;
    PageContents contents = subject.page->read(recent_calls_for(*subject.vitals.page()));
    order.targets.back().remains = std::move(contents.remains);
    states.back() = std::move(contents.state);
  }
  Capture captured = capture(helper, order);

  Snapshot part{.stacks = std::move(captured.stacks), .output_tail = std::move(captured.output_tail)};
  for (std::string& reason : captured.gaps) part.gaps.push_back({node_, {}, std::move(reason)});
  for (std::size_t i = 0; i < subjects_.size(); ++i) {
    const Subject& subject = subjects_[i];
    for (std::string& reason : captured.processes[i].gaps)
      part.gaps.push_back({node_, subject.rank, std::move(reason)});
    part.processes.push_back(describe(subject, std::move(captured.processes[i]), std::move(states[i])));
    // Its peers may have been waiting for its work, and whoever stopped it may be about to continue it.
    if (!subject.death && subject.vitals.stopped() && subject.vitals.stopped_for() < order.timeout / 2) {
      part.ways_out = {"a rank has only just been stopped"};
    }
  }
  captured.node.node = node_;
  if (!subjects_.empty()) part.nodes.push_back(std::move(captured.node));
  return part;
}

}  // namespace hangsight
