#include "agent/vitals.h"

#include <algorithm>
#include <utility>

namespace hangsight {
namespace {

// A process that has gone to sleep stops counting as computing within a timeout, which is six samples.
constexpr double fading = 0.4;
constexpr double computing_share = 0.03;

}  // namespace

Vitals Vitals::for_child_of(const Vitals& parent) {
  Vitals vitals;
  vitals.io_quiet_ = parent.io_quiet_;
  return vitals;
}

bool Vitals::take_page(const PagePulse& pulse) {
  const bool was_in_mpi = page_ && (page_->blocked || polling());
  const bool progressed = page_ && (pulse.progress != page_->progress || pulse.phase != page_->phase);
  const bool polled = page_ && pulse.polls != page_->polls;
  if (progressed) {
    idle_samples_since_poll_ = polling_samples;
  } else if (!stopped()) {
    idle_samples_since_poll_ = polled ? 0 : std::min(idle_samples_since_poll_ + 1, polling_samples);
  }
  const bool now_in_mpi = pulse.blocked || polling();
  mpi_moved_ |= !page_ || progressed || (now_in_mpi && !was_in_mpi);
  used_mpi_ = progressed || pulse.blocked || (page_ && page_->blocked);
  seen_mpi_progress_ |= progressed;
  page_ = pulse;
  return progressed;
}

void Vitals::skip_proc(Duration elapsed) {
  counters_.reset();
  stopped_for_.reset();
  mpi_moved_ = false;
  mpi_quiet_ = {};
  io_quiet_ += elapsed;
  recent_cpu_ = recent_time_;
}

bool Vitals::take_proc(const ProcStat& stat, const ProcIo& io, bool frozen, Duration elapsed) {
  const bool resumed = stopped();
  if (stat.stopped || frozen) {
    stopped_for_ = stopped_for_ ? *stopped_for_ + elapsed : Duration{};
  } else {
    stopped_for_.reset();
  }
  const Duration aged = stopped() || resumed ? Duration{} : elapsed;
  mpi_quiet_ = std::exchange(mpi_moved_, false) ? Duration{} : mpi_quiet_ + aged;
  io_quiet_ += aged;

  const auto before = std::exchange(counters_, Counters{stat, io});
  if (!before) return false;
  recent_cpu_ = recent_cpu_ * fading + static_cast<double>((stat.cpu - before->stat.cpu).count());
  recent_time_ = recent_time_ * fading + static_cast<double>(elapsed.count());

  // MPI's own traffic moves the counts of bytes read and written, and so does loading a child's libraries.
  const bool reaped = stat.reaped_faults != before->stat.reaped_faults;
  const bool wrote = io.stored != before->io.stored || (!used_mpi_ && io.written != before->io.written);
  const bool read = io.fetched != before->io.fetched || (!used_mpi_ && !reaped && io.read != before->io.read);
  if (wrote || read) {
    io_quiet_ = {};
    seen_io_ = true;
  }
  // To miss a write could end the job, so it is MPI's only if something was read as well.
  return wrote || (io.written != before->io.written && io.read == before->io.read);
}

void Vitals::take_sleeps(std::uint64_t sleeps, Duration elapsed) {
  asleep_ = std::exchange(sleeps_, sleeps) == sleeps ? asleep_ + elapsed : elapsed;
  longest_sleep_ = io_quiet_ == Duration{} ? Duration{} : std::max(longest_sleep_, asleep_ + elapsed);
}

bool Vitals::computes() const { return recent_cpu_ >= computing_share * recent_time_; }

}  // namespace hangsight
