// Snapshots that are very large, or that make no sense.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <limits>
#include <random>

#include "verdicts/sketch.h"

namespace hangsight::sketch {
namespace {

// Enough to overflow the stack of a recursive search, and to make anything quadratic run for hours.
constexpr Rank many = 20'000;

void expect_one_screen(const Finding& finding) {
  const std::string report = text(finding);
  EXPECT_LE(std::ranges::count(report, '\n'), 40) << report;
  EXPECT_LE(report.size(), 6000) << report;
}

TEST(Shapes, AChainThroughEveryRankWithADifferentStackOnEach) {
  Sketch job(many);
  for (Rank rank = 0; rank + 1 < many; ++rank) {
    job.in({rank}, recv(rank + 1, 0));
    job.thread(rank).samples = {job.stack({user("main", static_cast<std::uint32_t>(rank)), probe_frame})};
  }
  job.in({many - 1}, recv(10, 0));
  const Finding finding = job.finding();
  EXPECT_EQ(gist(finding), "deadlock 10-19999 confirmed");
  expect_one_screen(finding);
}

TEST(Shapes, AWildcardReceiveOnEveryRank) {
  Sketch job(many);
  for (Rank rank = 0; rank < many; ++rank) job.in({rank}, recv(any, 0));
  EXPECT_EQ(gist(job), "deadlock 0-19999 confirmed");
}

TEST(Shapes, EveryRankAtAnotherCollectiveWithThousandsOfCommunicators) {
  Sketch job(many);
  for (Rank rank = 1; rank < many; ++rank) {
    job.make({.id = static_cast<ObjectId>(rank) + 1, .parent = world_object, .made_by = "MPI_Comm_split"},
             {rank - 1, rank});
    job.in({rank}, bcast(0, static_cast<std::uint64_t>(rank)));
  }
  const Finding finding = job.finding();
  EXPECT_EQ(gist(finding), "straggler 0 suspected");
  expect_one_screen(finding);
}

// Mostly small numbers, so that the parts of a snapshot refer to each other, and now and then an extreme.
class Nonsense {
 public:
  explicit Nonsense(std::uint32_t seed) : random_(seed) {}

  Snapshot snapshot() {
    Snapshot made{.timeout = timeout, .quiet = timeout, .size = number<std::int32_t>()};
    made.stacks = {
        {}, {{user("main"), probe_frame}}, {{user("MPI_"), signal_frame, user("")}}, {{user("main")}}};
    made.processes = some(6, [&] { return process(); });
    if (one_in(20)) made.lost = {{.node = "n[", .ranks = {number<Rank>()}, .down = one_in(2)}};
    return made;
  }

 private:
  bool one_in(std::uint32_t times) { return random_() % times == 0; }

  template <class Number>
  Number number() {
    using Limits = std::numeric_limits<Number>;
    const std::array extremes{Limits::min(), Limits::max(), static_cast<Number>(-1)};
    return one_in(12) ? extremes.at(random_() % extremes.size()) : static_cast<Number>(random_() % 4);
  }
  template <class Number>
  std::optional<Number> maybe() {
    return one_in(3) ? std::nullopt : std::optional(number<Number>());
  }
  template <class Enum>
  Enum choice() {
    return static_cast<Enum>(random_() % names(Enum{}).size());
  }
  template <class Make>
  std::vector<std::invoke_result_t<Make>> some(std::uint32_t most, Make make) {
    std::vector<std::invoke_result_t<Make>> made(random_() % (most + 1));
    std::ranges::generate(made, make);
    return made;
  }
  std::optional<Envelope> envelope() {
    return one_in(2) ? std::nullopt : std::optional(Envelope{maybe<std::int32_t>(), maybe<std::int32_t>()});
  }

  Operation operation() {
    return {.call = one_in(2) ? "MPI_File_{}" : "",
            .pattern = one_in(2) ? choice<Pattern>() : (one_in(2) ? Pattern::message : Pattern::collective),
            .on = number<ObjectId>(),
            .to = envelope(),
            .from = envelope(),
            .number = number<std::uint64_t>(),
            .root = maybe<std::int32_t>(),
            .bytes = maybe<std::int64_t>(),
            .balance = maybe<std::uint64_t>(),
            .group = some(2, [&] { return number<Rank>(); }),
            .exclusive = one_in(2)};
  }

  Membership membership() {
    return {.id = number<ObjectId>(),
            .kind = choice<ObjectKind>(),
            .parent = number<ObjectId>(),
            .made_by = "MPI_Comm_dup",
            .size = number<std::int32_t>(),
            .rank = number<std::int32_t>(),
            .remote_size = one_in(4) ? number<std::int32_t>() : 0,
            .side = one_in(4) ? number<std::int32_t>() : 0,
            .collectives = number<std::uint64_t>()};
  }

  MpiState mpi() {
    const auto operations = [&] { return some(2, [&] { return operation(); }); };
    MpiState state{.phase = one_in(3) ? choice<Phase>() : Phase::running, .level = choice<ThreadLevel>()};
    state.calls =
        some(2, [&] { return ThreadCall{number<Tid>(), operation(), operations(), one_in(9), one_in(9)}; });
    state.pending = operations();
    state.recent = operations();
    state.locks = operations();
    state.objects = some(6, [&] { return membership(); });
    state.channels = some(6, [&] {
      return Channel{number<ObjectId>(), number<Rank>(), number<Rank>(), number<std::uint64_t>(),
                     number<std::uint64_t>()};
    });
    state.ledger = {.created = number<std::uint64_t>(),
                    .freed = number<std::uint64_t>(),
                    .limit = maybe<std::uint64_t>()};
    state.ledger.sites = {{.stack = maybe<StackId>(), .created = number<std::uint64_t>()}};
    if (one_in(6)) state.error = {.operation = operation(), .stack = maybe<StackId>()};
    if (one_in(6)) state.fatal_signal = {.number = number<std::int32_t>(), .stack = maybe<StackId>()};
    return state;
  }

  Process process() {
    Process made{.rank = number<Rank>(), .principal = !one_in(8), .mpi_quiet = timeout, .io_quiet = timeout};
    made.threads = some(2, [&] {
      return Thread{.id = number<Tid>(),
                    .activity = choice<Activity>(),
                    .awaited_thread = maybe<Tid>(),
                    .samples = some(2, [&] { return number<StackId>(); }),
                    .python = maybe<StackId>()};
    });
    if (!one_in(8)) made.mpi = mpi();
    if (one_in(8)) made.death = {WallTime(WallTime::duration(number<std::int64_t>())), maybe<std::int32_t>()};
    return made;
  }

  std::mt19937 random_;
};

TEST(Shapes, NonsenseStillGivesAWellFormedFinding) {
  for (std::uint32_t seed = 0; seed < 5000; ++seed) {
    SCOPED_TRACE(seed);
    const Finding finding = diagnose(Nonsense(seed).snapshot());
    ASSERT_FALSE(finding.summary.empty());
    ASSERT_EQ(finding.signature.size(), 8);
    for (const Party& party : finding.parties) {
      ASSERT_FALSE(party.ranks.empty());
      for (const std::uint32_t other : party.waits_for) ASSERT_LT(other, finding.parties.size());
    }
  }
}

}  // namespace
}  // namespace hangsight::sketch
