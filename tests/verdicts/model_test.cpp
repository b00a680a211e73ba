// Random MPI programs, right and wrong, stopped at random points.
#include <gtest/gtest.h>

#include <limits>
#include <numeric>

#include "verdicts/simulator.h"

namespace hangsight::sketch {
namespace {

constexpr std::uint32_t seeds = 600;
constexpr std::size_t to_the_end = std::numeric_limits<std::size_t>::max();

std::int32_t below(std::mt19937& random, std::size_t limit) {
  return static_cast<std::int32_t>(random() % limit);
}

// Adds one exchange that is right by itself. Each has its own tag, so no wildcard takes another's message.
void add_exchange(Program& program, std::mt19937& random, std::int32_t tag) {
  const auto& [on, members] =
      *std::next(program.communicators.begin(), below(random, program.communicators.size()));
  const auto size = static_cast<std::int32_t>(members.size());
  const std::int32_t one = below(random, members.size());
  const std::int32_t other = (one + 1 + below(random, members.size() - 1)) % size;
  const std::int64_t bytes = program.buffered ? 8 : 1 << 20;
  const std::int32_t shape = below(random, 5);
  for (std::int32_t me = 0; me < size; ++me) {
    std::vector<Statement>& statements =
        program.ranks[static_cast<std::size_t>(members[static_cast<std::size_t>(me)])];
    if (shape == 0) statements.push_back({barrier(0, on)});
    if (shape == 1) statements.push_back({bcast(one, 0, 1, on)});
    if (shape == 2)
      statements.push_back({recv((me + size - 1) % size, tag, on), send((me + 1) % size, tag, on, bytes)});
    if (shape > 2 && me == one) statements.push_back({send(other, tag, on, bytes)});
    if (shape > 2 && me == other) statements.push_back({recv(shape == 3 ? any : one, tag, on)});
  }
}

Program right_program(std::mt19937& random) {
  std::vector<Rank> ranks(static_cast<std::size_t>(3 + below(random, 5)));
  std::iota(ranks.begin(), ranks.end(), 0);
  Program program{.communicators = {{world_object, ranks}}, .buffered = below(random, 2) == 0};
  program.ranks.resize(ranks.size());
  for (ObjectId id = 2; id < 4; ++id) {
    std::ranges::shuffle(ranks, random);
    program.communicators[id] = {ranks.begin(), ranks.begin() + 2 + below(random, ranks.size() - 1)};
  }
  for (std::int32_t tag = 0; tag < 12; ++tag) add_exchange(program, random, tag);
  for (std::vector<Statement>& statements : program.ranks) statements.push_back({barrier(0)});
  return program;
}

// One rank skips a statement, or swaps two.
void scramble(Program& program, std::mt19937& random) {
  std::vector<Statement>& statements =
      program.ranks[static_cast<std::size_t>(below(random, program.ranks.size()))];
  const auto chosen = statements.begin() + below(random, statements.size());
  if (below(random, 2) == 0) {
    statements.erase(chosen);
  } else {
    std::iter_swap(chosen, statements.begin() + below(random, statements.size()));
  }
}

// Adds a receive whose send is left out, and more right exchanges after it. Returns the sender.
Rank lose_a_send(Program& program, std::mt19937& random) {
  const std::size_t size = program.ranks.size();
  const Rank sender = below(random, size);
  const auto receiver = static_cast<std::size_t>(sender + 1 + below(random, size - 1)) % size;
  program.ranks[receiver].push_back({recv(sender, 99)});
  for (std::int32_t tag = 20; tag < 26; ++tag) add_exchange(program, random, tag);
  for (std::vector<Statement>& statements : program.ranks) statements.push_back({barrier(0)});
  return sender;
}

TEST(Model, AStateThatCanProceedIsNeverConfirmed) {
  std::uint32_t examined = 0;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    Program program = right_program(random);
    if (seed % 2 == 0) scramble(program, random);
    Simulator simulator(program);
    for (; !simulator.movable().empty(); simulator.run(random, 1 + random() % 30), ++examined) {
      const Finding finding = diagnose(simulator.snapshot());
      ASSERT_EQ(finding.certainty, Certainty::suspected) << "seed " << seed << "\n" << text(finding);
    }
  }
  EXPECT_GT(examined, seeds);
}

TEST(Model, AStuckStateIsAlwaysConfirmedAndNeverBlamedOnAMachine) {
  std::uint32_t stuck = 0;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    Program program = right_program(random);
    scramble(program, random);
    Simulator simulator(program);
    simulator.run(random, to_the_end);
    if (simulator.finished()) continue;
    ++stuck;
    const Finding finding = diagnose(simulator.snapshot());
    ASSERT_EQ(finding.certainty, Certainty::confirmed) << "seed " << seed << "\n" << text(finding);
    ASSERT_FALSE(machine_may_be_at_fault(finding.kind)) << "seed " << seed << "\n" << text(finding);
  }
  EXPECT_GT(stuck, seeds / 4);
}

TEST(Model, TheRankThatLostASendIsAmongTheCulprits) {
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    Program program = right_program(random);
    const Rank sender = lose_a_send(program, random);
    Simulator simulator(program);
    simulator.run(random, to_the_end);
    const Finding finding = diagnose(simulator.snapshot());
    ASSERT_EQ(finding.certainty, Certainty::confirmed) << "seed " << seed << "\n" << text(finding);
    ASSERT_TRUE(finding.culprits.contains(sender)) << "seed " << seed << "\n" << text(finding);
  }
}

TEST(Model, TheRankThatLeftEarlyIsTheCulprit) {
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    Program program = right_program(random);
    const Rank leaver = below(random, program.ranks.size());
    std::vector<Statement>& statements = program.ranks[static_cast<std::size_t>(leaver)];
    statements.resize(static_cast<std::size_t>(below(random, statements.size())));
    Simulator simulator(program);
    simulator.run(random, to_the_end);
    const Finding finding = diagnose(simulator.snapshot());
    ASSERT_EQ(finding.certainty, Certainty::confirmed) << "seed " << seed << "\n" << text(finding);
    ASSERT_EQ(finding.culprits, RankSet{leaver}) << "seed " << seed << "\n" << text(finding);
  }
}

}  // namespace
}  // namespace hangsight::sketch
