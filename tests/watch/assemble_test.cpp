#include "core/watch/assemble.h"

#include <gtest/gtest.h>

namespace hangsight {
namespace {

TEST(Assemble, OrdersRanksThatWereDealtRoundTheNodes) {
  constexpr Rank size = 20;
  std::vector<Snapshot> parts(3);
  for (Rank rank = size - 1; rank >= 0; --rank) {
    std::vector<Process>& processes = parts[rank % parts.size()].processes;
    processes.push_back({.pid = 2 * rank + 1, .rank = rank, .principal = false});
    processes.push_back({.pid = 2 * rank, .rank = rank});
  }
  const Snapshot whole = assemble({}, {}, std::move(parts));
  ASSERT_EQ(whole.processes.size(), 2 * size);
  for (Pid place = 0; place < 2 * size; ++place) EXPECT_EQ(whole.processes[place].pid, place);
}

}  // namespace
}  // namespace hangsight
