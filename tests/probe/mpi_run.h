// Runs a real program under the probe, and takes its pages as the agent would.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "os/scratch_folder.h"
#include "page/page_view.h"

namespace hangsight {

// As ld.so is given it, with $LIB.
std::string probe_preload();

std::string test_program(const std::string& name);

class MpiRun {
 public:
  // `environment` comes last, so it can replace LD_PRELOAD or the socket.
  explicit MpiRun(const std::vector<std::string>& command, const std::vector<std::string>& environment = {});
  MpiRun(const MpiRun&) = delete;
  MpiRun& operator=(const MpiRun&) = delete;
  ~MpiRun();

  // Waits for the end, and returns the status as from wait().
  int finish();

  // False at the deadline, or if the program ends first.
  bool wait_until(std::size_t ranks, const std::function<bool()>& condition);

  // In the order of their ranks.
  const std::vector<PageView>& pages() const { return pages_; }
  MpiState state(std::size_t rank = 0) const { return pages_.at(rank).read(1024).state; }

  std::string output() const;
  std::string errors() const;

 private:
  void take_pages();
  bool ended();

  ScratchFolder folder_;
  Descriptor listener_;
  std::vector<Descriptor> connections_;
  std::vector<PageView> pages_;
  pid_t child_ = 0;
  std::optional<int> status_;
};

}  // namespace hangsight
