#include "codec/codec.h"

#include <gtest/gtest.h>

#include <limits>

#include "core/snapshot.h"

namespace hangsight {
namespace {

TEST(Codec, LeavesOutDefaults) {
  EXPECT_EQ(encode(Process{}), "{}");
  EXPECT_EQ(encode(Process{.rank = -3, .principal = false, .mpi = MpiState{}, .tracer = 0}),
            R"({"rank":-3,"principal":false,"mpi":{},"tracer":0})");
}

TEST(Codec, KeepsEveryKindOfValue) {
  const Snapshot snapshot{
      .timeout = 90s,
      .processes = {{.threads = {{.activity = Activity::futex, .samples = {0, 0}}},
                     .mpi = MpiState{.progress = std::numeric_limits<std::uint64_t>::max(),
                                     .recent = {{}, {.from = Envelope{}, .repeats = 0}}}}},
      .nodes = {{.memory_pressure = 0.25}},
      .lost = {{.ranks = RankSet::parse("0-3,7").value()}},
      .output_tail = std::string("\"\\\n\x1b\x7f\0 é", 9)};
  EXPECT_TRUE(decode<Snapshot>(encode(snapshot)) == snapshot) << encode(snapshot);
}

TEST(Codec, ReplacesBytesThatAreNoText) {
  EXPECT_EQ(decode<Process>(encode(Process{.executable = "a\xff"})).value().executable, "a\uFFFD");
}

}  // namespace
}  // namespace hangsight
