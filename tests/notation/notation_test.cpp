// How ranks, nodes, numbers and durations are written.
#include <gtest/gtest.h>

#include <limits>
#include <random>
#include <set>

#include "core/clock.h"
#include "core/host_list.h"
#include "core/rank_set.h"
#include "core/text.h"

namespace hangsight {
namespace {

using Names = std::vector<std::string>;

TEST(RankSet, JoinsRangesThatTouch) {
  EXPECT_EQ((RankSet{7, 0, 2, 1, 3}).text(), "0-3,7");
  EXPECT_EQ(RankSet::parse("5-9,0-6,11")->text(), "0-9,11");
  EXPECT_EQ(RankSet{}.text(), "");
}

TEST(RankSet, RefusesWhatIsNoList) {
  for (const char* text : {"a", "3-1", "-1", "1-", "1-2-3", "1, 2", "99999999999"}) {
    EXPECT_FALSE(RankSet::parse(text)) << text;
  }
}

TEST(RankSet, HoldsTheHighestRank) {
  const RankSet all = RankSet::parse("0-2147483647,5").value();
  EXPECT_EQ(all.size(), std::size_t{1} << 31U);
  EXPECT_TRUE(all.contains(std::numeric_limits<Rank>::max()));
}

TEST(RankSet, BriefSaysHowManyThereAre) {
  EXPECT_EQ((RankSet{0, 2, 4, 6}).brief(2), "0,2,... (4 in all)");
  EXPECT_EQ((RankSet{0, 2}).brief(2), "0,2");
}

TEST(RankSet, AgreesWithASetOfNumbers) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    RankSet ranks;
    std::set<Rank> model;
    for (auto count = random() % 12; count > 0; --count) {
      const auto first = static_cast<Rank>(random() % 60);
      const auto last = first + static_cast<Rank>(random() % 5);
      ranks.add(RankSet::Range{first, last});
      for (Rank rank = first; rank <= last; ++rank) model.insert(rank);
    }
    const auto probe = static_cast<Rank>(random() % 66);
    ASSERT_EQ(ranks.list(), std::vector<Rank>(model.begin(), model.end()));
    ASSERT_EQ(ranks.size(), model.size());
    ASSERT_EQ(ranks.contains(probe), model.contains(probe));
    ASSERT_EQ(ranks.overlaps({probe, probe + 1}), model.contains(probe) || model.contains(probe + 1));
    ASSERT_EQ(RankSet::of(ranks.list()), ranks);
    ASSERT_EQ(RankSet::parse(ranks.text()), ranks);
  }
}

TEST(HostList, ExpandsAsSlurmDoes) {
  EXPECT_EQ(expand_hosts("n[08-10],login").value(), (Names{"n08", "n09", "n10", "login"}));
  EXPECT_EQ(expand_hosts("gpu[1-2]-ib").value(), (Names{"gpu1-ib", "gpu2-ib"}));
  EXPECT_EQ(expand_hosts("r[1-2]n[1,3]").value(), (Names{"r1n1", "r1n3", "r2n1", "r2n3"}));
  EXPECT_EQ(expand_hosts("").value(), Names{});
}

TEST(HostList, RefusesBadAndHugeLists) {
  for (const char* list : {"n[3-", "n3]", "n[]", "n[4-2]", "n[a]", "n[0-4000000000]", "a[1-999]b[1-999]"}) {
    EXPECT_FALSE(expand_hosts(list)) << list;
  }
}

TEST(HostList, FoldsTheLastNumber) {
  EXPECT_EQ(fold_hosts({"n03", "n01", "n02", "n07", "n01", "login"}), "login,n[01-03,07]");
  EXPECT_EQ(fold_hosts({"n9", "n10"}), "n[9-10]");
  EXPECT_EQ(fold_hosts({"gpu1-ib", "gpu2-ib"}), "gpu[1-2]-ib");
}

TEST(HostList, FoldingLosesNoName) {
  const Names prefixes{"n", "n0", "n00", "r1n", ""};
  const Names suffixes{"", "", "-ib"};
  std::mt19937 random(2);
  for (int round = 0; round < 500; ++round) {
    std::set<std::string> names;
    for (auto count = random() % 20; count > 0; --count) {
      std::string name = prefixes[random() % prefixes.size()];
      name += std::to_string(random() % 13);
      names.insert(name + suffixes[random() % suffixes.size()]);
    }
    const std::string folded = fold_hosts({names.begin(), names.end()});
    const Names back = expand_hosts(folded).value();
    ASSERT_EQ(std::set(back.begin(), back.end()), names) << folded;
    ASSERT_EQ(back.size(), names.size()) << folded;
  }
}

TEST(Text, SplitsTrimsAndCutsPaths) {
  EXPECT_EQ(split(",a,,b,", ','), (std::vector<std::string_view>{"a", "b"}));
  EXPECT_EQ(trimmed(" \ta b\r\n"), "a b");
  EXPECT_EQ(trimmed("  "), "");
  EXPECT_EQ(base_name("/usr/bin/cp2k"), "cp2k");
  EXPECT_EQ(base_name("cp2k"), "cp2k");
}

TEST(Text, WritesAndReadsNumbers) {
  EXPECT_EQ(grouped(999), "999");
  EXPECT_EQ(grouped(-100), "-100");
  EXPECT_EQ(grouped(-1234567), "-1,234,567");
  EXPECT_EQ(number_in<int>("ff", 16), 255);
  for (const char* text : {"", "1x", " 1", "-1", "256"}) EXPECT_FALSE(number_in<std::uint8_t>(text)) << text;
  EXPECT_EQ(clock_text(15min + 4s), "00:15:04");
  EXPECT_EQ(clock_text(51h), "2-03:00:00");
}

TEST(Text, TheStableHashIsFnv1a) {
  EXPECT_EQ(stable_hash("a"), 0xaf63dc4c8601ec8cU);
  EXPECT_EQ(stable_hash("bar", stable_hash("foo")), 0x85944171f73967e8U);
}

}  // namespace
}  // namespace hangsight
