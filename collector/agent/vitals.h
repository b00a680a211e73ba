// One process's clocks, kept from its counters at each sample. They stand still while it is stopped.
#pragma once

#include <optional>

#include "node/proc.h"
#include "page/page_view.h"

namespace hangsight {

class Vitals {
 public:
  // A process that has just appeared is no sign of progress, or a shell loop around `sleep` would be one.
  static Vitals for_child_of(const Vitals& parent);

  // Returns whether the rank has completed an operation since the last sample.
  bool take_page(const PagePulse& pulse);
  // For a rank whose page shows progress, which makes reading /proc needless.
  void skip_proc(Duration elapsed);
  // After take_page, if it has a page. Returns whether the process has written anything.
  bool take_proc(const ProcStat& stat, const ProcIo& io, bool frozen, Duration elapsed);

  // After take_proc.
  void take_sleeps(std::uint64_t sleeps, Duration elapsed);

  const std::optional<PagePulse>& page() const { return page_; }
  bool stopped() const { return stopped_for_.has_value(); }
  Duration stopped_for() const { return stopped_for_.value_or(Duration{}); }
  // Since it last completed an operation, or began the call or the polling that it is in.
  Duration mpi_quiet() const { return mpi_quiet_ + stopped_for(); }
  Duration io_quiet() const { return io_quiet_ + stopped_for(); }
  Duration quiet() const { return page_ ? std::min(mpi_quiet(), io_quiet()) : io_quiet(); }
  bool polling() const { return idle_samples_since_poll_ < polling_samples; }
  bool in_mpi() const { return page_ && !stopped() && (page_->blocked || polling()); }
  bool computes() const;
  // Of its main thread since its last output or file I/O, rounded up to whole samples.
  Duration longest_sleep() const { return longest_sleep_; }
  bool seen_mpi_progress() const { return seen_mpi_progress_; }
  bool seen_io() const { return seen_io_; }

 private:
  // A rank that tested once and went back to work is not polling.
  static constexpr int polling_samples = 4;

  struct Counters {
    ProcStat stat;
    ProcIo io;
  };

  std::optional<PagePulse> page_;
  std::optional<Counters> counters_;
  std::optional<Duration> stopped_for_;
  Duration mpi_quiet_{};
  Duration io_quiet_{};
  bool mpi_moved_ = false;  // since the last sample
  bool used_mpi_ = false;   // at any time between the last two samples
  int idle_samples_since_poll_ = polling_samples;
  double recent_cpu_ = 1;  // these two fade with each sample
  double recent_time_ = 1;
  std::uint64_t sleeps_ = 0;
  Duration asleep_{};
  Duration longest_sleep_{};
  bool seen_mpi_progress_ = false;
  bool seen_io_ = false;
};

}  // namespace hangsight
