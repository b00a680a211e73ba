// audit_pages RANKS COMMAND...: runs a command under the probe, and fails unless the pages that its ranks
// leave agree with one another. The command's output is passed on, and the figures go to standard error.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.h"
#include "os/clocks.h"
#include "os/files.h"
#include "probe/mpi_run.h"

namespace hangsight {
namespace {

constexpr std::uint64_t most_resident_kib = 2000;

// The probe's library, its page, and its own tables, which have a rare set of flags.
std::uint64_t resident_kib(Pid pid) {
  const std::string maps = read_file(fmt::format("/proc/{}/smaps", pid), 64 << 20).value_or("");
  std::uint64_t total = 0;
  std::uint64_t resident = 0;
  bool named = false;
  for (const std::string_view line : split(maps, '\n')) {
    const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
    named = named || has("libhangsight_probe") || has("hangsight-page");
    if (line.starts_with("Rss:"))
      resident = number_in<std::uint64_t>(trimmed(line.substr(4, line.size() - 7))).value();
    if (!line.starts_with("VmFlags:")) continue;
    if (named || (has(" nr") && has(" dd") && has(" nh"))) total += resident;
    named = false;
  }
  return total;
}

// Until the run ends.
std::uint64_t peak_resident_kib(MpiRun& run) {
  std::uint64_t peak = 0;
  Instant next = monotonic_now();
  run.wait_until(0, [&] {
    if (monotonic_now() < next) return false;
    for (const PageView& page : run.pages()) peak = std::max(peak, resident_kib(page.origin().pid));
    next = monotonic_now() + 200ms;
    return false;
  });
  return peak;
}

class Audit {
 public:
  void require(bool holds, const std::string& otherwise) {
    if (!holds) fmt::print(stderr, "     {}\n", otherwise);
    passed_ = passed_ && holds;
  }

  void add(const MpiState& state) {
    require(state.phase == Phase::finalized, "a rank did not finalize");
    require(state.ledger.unknown_frees == 0, "a rank freed a communicator that the probe did not know");
    require(state.overflows.empty(), "a table overflowed");
    operations_ += state.progress;
    created_ += state.ledger.created;
    freed_ += state.ledger.freed;
    for (const Membership& object : state.objects) {
      const std::uint64_t first = collectives_.emplace(object.id, object.collectives).first->second;
      require(object.collectives == first, fmt::format("members of {:x} {} count {} and {} collectives",
                                                       object.id, object.made_by, first, object.collectives));
    }
  }

  std::string summary() const {
    return fmt::format("{} operations, {} communicators made and {} freed", operations_, created_, freed_);
  }
  bool passed() const { return passed_; }

 private:
  std::map<ObjectId, std::uint64_t> collectives_;
  std::uint64_t operations_ = 0;
  std::uint64_t created_ = 0;
  std::uint64_t freed_ = 0;
  bool passed_ = true;
};

bool passes_audit(std::size_t ranks, const std::vector<std::string>& command) {
  MpiRun run(command);
  const std::uint64_t resident = peak_resident_kib(run);
  Audit audit;
  audit.require(run.finish() == 0, "the command failed: " + run.errors());
  fmt::print("{}", run.output());
  audit.require(run.pages().size() == ranks, fmt::format("{} pages, not {}", run.pages().size(), ranks));
  audit.require(resident <= most_resident_kib, "the probe holds too much memory");
  for (const PageView& page : run.pages()) audit.add(page.read(0).state);
  if (ranks != 0) fmt::print(stderr, "     {}; at most {} KiB in a rank\n", audit.summary(), resident);
  return audit.passed();
}

}  // namespace
}  // namespace hangsight

int main(int argc, char** argv) try {
  const auto ranks = argc > 2 ? hangsight::number_in<std::size_t>(argv[1]) : std::nullopt;
  if (ranks) return hangsight::passes_audit(*ranks, {argv + 2, argv + argc}) ? 0 : 1;
  std::fputs("usage: audit_pages RANKS COMMAND...\n", stderr);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "audit_pages: %s\n", error.what());
  return 1;
}
