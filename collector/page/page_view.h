// A rank's probe page, mapped read-only. The job can write anything there, so each read copies and checks.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "core/capture_order.h"
#include "hangsight/result.h"
#include "os/descriptor.h"

namespace hangsight {

// What the rank said of itself on entering MPI_Init. It places a rank that died before the agent saw it.
struct PageOrigin {
  Pid pid = 0;
  Pid parent = 0;
  std::string executable;
  std::string library;
  std::string pmix_namespace;  // $PMIX_NAMESPACE
  std::string job;             // $SLURM_JOB_ID
  std::string step;            // $SLURM_STEP_ID
};

// What is cheap enough to read at every sample.
struct PagePulse {
  Phase phase = Phase::initializing;
  std::optional<Rank> rank;  // from the launcher's variables until MPI_Init returns
  std::optional<std::int32_t> size;
  std::uint64_t progress = 0;  // as MpiState::progress
  std::uint64_t polls = 0;     // tests and probes that found nothing
  bool blocked = false;        // a thread is inside a blocking call
  std::uint64_t live_communicators = 0;
  std::optional<std::uint64_t> communicator_limit;
  bool called_exit = false;
  bool failing = false;  // it holds a fatal signal, or an error that it has not survived
};

struct PageContents {
  MpiState state;  // its stack ids index remains.stacks
  Remains remains;
};

class PageView {
 public:
  // Refuses a file that is not sealed, is of the wrong size, or is of an unknown version.
  static Result<PageView> open(Descriptor page);

  // The same from plain bytes, which are copied. What is missing at the end counts as zeroes.
  static Result<PageView> of_bytes(std::span<const std::byte> bytes);

  PageOrigin origin() const;
  PagePulse pulse() const;
  // With at most `most_recent` of the calls that have returned.
  PageContents read(std::size_t most_recent) const;

 private:
  // Takes over a mapping of a whole page.
  static Result<PageView> adopt(void* mapping);

  std::shared_ptr<const void> mapping_;
};

}  // namespace hangsight
