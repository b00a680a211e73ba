#include "wire/loop.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <csignal>
#include <future>
#include <numeric>
#include <thread>

#include "os/descriptor.h"
#include "wire/frame.h"
#include "wire/recorder.h"

namespace hangsight {
namespace {

void run_what_is_posted(Loop& loop) {
  loop.post([&] { loop.stop(); });
  loop.run();
}

TEST(Loop, RunsWhatAnotherThreadPosts) {
  Loop loop;
  std::thread::id ran_on;
  const std::jthread other([&] {
    loop.post([&] {
      ran_on = std::this_thread::get_id();
      loop.stop();
    });
  });
  loop.run();
  EXPECT_EQ(ran_on, std::this_thread::get_id());
}

TEST(Loop, OfTwoDueTimersThatEndEachOtherOnlyOneFires) {
  Loop loop;
  int fired = 0;
  std::array<Subscription, 2> timers;
  for (Subscription& timer : timers) {
    timer = loop.after(0ms, [&] {
      timers = {};
      ++fired;
    });
  }
  ASSERT_TRUE(run_until(loop, [&] { return fired > 0; }));
  EXPECT_EQ(fired, 1);
}

TEST(Loop, APeriodicTimerCanEndItself) {
  Loop loop;
  int ticks = 0;
  int others = 0;
  Subscription timer = loop.every(1ms, [&] {
    if (++ticks == 3) timer.reset();
  });
  const Subscription other = loop.every(1ms, [&] { ++others; });
  ASSERT_TRUE(run_until(loop, [&] { return !timer && others > 10; }));
  EXPECT_EQ(ticks, 3);
}

TEST(Loop, ReportsASignalEachTime) {
  Loop loop;
  int seen = 0;
  const Subscription watch = loop.on_signal(SIGUSR1, [&] { ++seen; });
  for (const int expected : {1, 2}) {
    ASSERT_EQ(raise(SIGUSR1), 0);
    ASSERT_TRUE(run_until(loop, [&] { return seen == expected; }));
  }
}

TEST(Loop, ReportsInputUntilAllIsReadAndLeavesTheDescriptorOpen) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor input(ends[0]);
  const Descriptor output(ends[1]);
  ASSERT_EQ(write(output.get(), "abc", 3), 3);
  Loop loop;
  std::string got;
  Subscription watch = loop.on_readable(input.get(), [&] {
    if (char letter = 0; read(input.get(), &letter, 1) == 1) got += letter;
    if (got.size() == 3) watch.reset();
  });
  ASSERT_TRUE(run_until(loop, [&] { return !watch; }));
  EXPECT_EQ(got, "abc");
  EXPECT_NE(fcntl(input.get(), F_GETFD), -1);
}

TEST(Lane, OneThreadKeepsTheOrderAndResultsComeOnTheLoop) {
  Loop loop;
  Lane lane(loop, 1);
  const auto home = std::this_thread::get_id();
  std::vector<int> expected(100);
  std::iota(expected.begin(), expected.end(), 0);
  std::vector<int> results;
  for (const int number : expected) {
    lane.run([=] { return std::this_thread::get_id() != home ? number : -1; },
             [&](int result) { results.push_back(std::this_thread::get_id() == home ? result : -1); });
  }
  ASSERT_TRUE(run_until(loop, [&] { return results.size() == expected.size(); }));
  EXPECT_EQ(results, expected);
}

TEST(Lane, ItsEndWaitsForWorkThatHasBegunAndDropsTheResult) {
  Loop loop;
  std::promise<void> begun;
  std::atomic<bool> finished = false;
  bool delivered = false;
  {
    Lane lane(loop, 1);
    lane.run(
        [&] {
          begun.set_value();
          std::this_thread::sleep_for(20ms);
          return finished = true;
        },
        [&](bool) { delivered = true; });
    begun.get_future().wait();
  }
  EXPECT_TRUE(finished);
  run_what_is_posted(loop);
  EXPECT_FALSE(delivered);
}

TEST(Lane, TheLoopEndsWhileBackgroundWorkHangs) {
  const auto begun = std::make_shared<std::promise<void>>();
  std::promise<void> release;
  const auto outcome = std::make_shared<std::promise<std::future_status>>();
  auto has_begun = begun->get_future();
  auto waited = outcome->get_future();
  {
    Loop loop;
    loop.background().run(
        [begun, outcome, released = release.get_future().share()] {
          begun->set_value();
          outcome->set_value(released.wait_for(60s));
          return 0;
        },
        [](int) {});
    has_begun.wait();
  }
  release.set_value();
  EXPECT_EQ(waited.get(), std::future_status::ready);
}

TEST(Join, DeliversWhatWasSentBeforeTheCloseAndTellsEachEndOnce) {
  Loop loop;
  Recorder one;
  Recorder other;
  const Subscription pair = join(loop, one.handlers(), other.handlers());
  run_what_is_posted(loop);
  ASSERT_EQ(one.links.size() + other.links.size(), 2);
  EXPECT_EQ(one.links[0]->peer_uid(), geteuid());

  one.links[0]->send({"a", "1"});
  one.links[0]->send({"b", "2"});
  other.links[0]->send({"too", "late"});
  one.links[0]->close();
  one.links[0]->close();
  one.links[0]->send({"c", "3"});
  EXPECT_TRUE(other.messages.empty() && one.closings.empty());

  run_what_is_posted(loop);
  EXPECT_EQ(other.messages, (std::vector<Message>{{"a", "1"}, {"b", "2"}}));
  EXPECT_TRUE(one.messages.empty());
  EXPECT_EQ(one.closings.size(), 1);
  EXPECT_EQ(other.closings.size(), 1);
}

TEST(Join, IsSilentOnceItsSubscriptionHasEnded) {
  Loop loop;
  Recorder one;
  Recorder other;
  Subscription pair = join(loop, one.handlers(), other.handlers());
  run_what_is_posted(loop);
  one.links.at(0)->send({"a", "1"});
  pair.reset();
  one.links.at(0)->close();
  run_what_is_posted(loop);
  EXPECT_TRUE(other.messages.empty() && other.closings.empty());
}

TEST(Frame, HasAFixedLayout) {
  EXPECT_EQ(framed({"hi", std::string(258, 'x')}, 1000)->substr(0, 8), std::string("\0\0\1\2\2hix", 8));
}

TEST(Frame, ReadsTheSameHoweverTheBytesAreCut) {
  const std::vector<Message> sent{
      {"", ""}, {"topic", ""}, {"", "body"}, {std::string(255, 't'), {"a\0b", 3}}};
  std::string stream;
  for (const Message& message : sent) stream += *framed(message, 4);
  for (const std::size_t piece : {1, 2, 3, 1000}) {
    FrameReader reader;
    std::vector<Message> got;
    for (std::string_view rest = stream; !rest.empty();) {
      const auto bytes = rest.substr(0, std::min(piece, reader.wanted()));
      rest.remove_prefix(bytes.size());
      if (const auto message = reader.take(bytes, 4).value()) got.push_back(*message);
    }
    EXPECT_EQ(got, sent) << piece;
  }
}

TEST(Frame, RefusesABodyOverTheLimitFromItsHeaderAlone) {
  EXPECT_EQ(FrameReader().take({"\0\0\0\5\0", 5}, 4).error(), "a message of 5 bytes is over the limit of 4");
  EXPECT_FALSE(framed({"", "12345"}, 4));
  EXPECT_FALSE(framed({std::string(256, 't'), ""}, 4));
}

}  // namespace
}  // namespace hangsight
