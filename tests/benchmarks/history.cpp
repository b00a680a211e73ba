// Times the history commands, from the start of the program to its end, against their budgets.
// Usage: history_benchmark FILE [INCIDENTS]. FILE is filled if it has no incidents, and else used as it is.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "history/generated_year.h"
#include "os/clocks.h"
#include "os/command.h"
#include "store/connection.h"
#include "store/samples.h"

namespace hangsight {
namespace {

using samples::must;

constexpr std::array quick_commands{"list",
                                    "list -j 500",
                                    "list -u user7",
                                    "list -N n0017",
                                    "list -N n[0100-0199]",
                                    "list -A account3",
                                    "list -r long",
                                    "list --name code3-7",
                                    "list --program buggy",
                                    "list --signature b0990002",
                                    "list --function main",
                                    "list --function buggy_step0",
                                    "list --kind deadlock,crash",
                                    "list --certainty suspected",
                                    "list --action requeue",
                                    "list -s open",
                                    "list -S 2026-07-01",
                                    "list -E 2026-07-01",
                                    "list --json",
                                    "show 500"};
constexpr std::array slow_commands{"nodes",   "signatures",        "signatures --json",
                                   "summary", "summary --by user", "metrics"};

// Returns whether the median of five runs is within the budget.
bool time_command(const std::string& database, std::string_view command, Duration budget) {
  std::vector<std::string> arguments{STAGE_DIR "/bin/hangsight", "--database", database};
  for (const std::string_view word : split(command, ' ')) arguments.emplace_back(word);
  std::array<Duration, 5> times{};
  for (Duration& time : times) {
    const Instant start = monotonic_now();
    must(output_of({.arguments = arguments}));
    time = monotonic_now() - start;
  }
  std::ranges::sort(times);
  const Duration median = times[times.size() / 2];
  fmt::print("{:<30} {:>5} ms{}\n", command, median.count(), median > budget ? "  over budget" : "");
  return median <= budget;
}

void fill(const std::string& database, std::uint32_t incidents) {
  Store store = must(Store::open_to_write(database));
  Db& db = store.connection();
  if (!db.first<bool>("SELECT 1 FROM incident")) {
    db.run_script("PRAGMA cache_size = -1000000; PRAGMA synchronous = OFF");
    year::generate(store, {.runs = incidents, .nodes = 1000, .users = 500, .programs = 200, .mishaps = 1});
  }
  fmt::print("{} incidents\n", grouped(db.first<std::int64_t>("SELECT count(*) FROM incident").value()));
}

}  // namespace
}  // namespace hangsight

int main(int argc, char** argv) {
  using namespace hangsight;
  const auto incidents = argc == 3 ? number_in<std::uint32_t>(argv[2]) : 1'000'000;
  if (argc < 2 || argc > 3 || incidents.value_or(0) < 1000) {
    fmt::print(stderr, "usage: history_benchmark FILE [INCIDENTS, at least 1000]\n");
    return 2;
  }
  fill(argv[1], *incidents);
  bool within = true;
  for (const char* command : quick_commands) within = time_command(argv[1], command, 100ms) && within;
  for (const char* command : slow_commands) within = time_command(argv[1], command, 1s) && within;
  return within ? 0 : 1;
}
