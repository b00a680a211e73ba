#include "core/policy.h"

#include <gtest/gtest.h>

#include <random>

namespace hangsight {
namespace {

Job batch_job() { return {.user = "ada", .account = "chem", .partition = "short", .qos = "normal"}; }

Job interactive_job() { return {.batch = false}; }

TEST(Policy, IsTheSitesDefaultsWhenNothingElseApplies) {
  EXPECT_EQ(policy_for({}, batch_job(), {}), (Policy{Mode::automatic, 15min, 0s, "the site's defaults"}));
}

TEST(Policy, ARuleNeedsEachOfItsListsToMatch) {
  const Settings settings{
      .rules = {{{"long", "short"}, {"normal"}, {"chem"}, {"ada"}, {.timeout = 5min}, 12}}};
  EXPECT_EQ(policy_for(settings, batch_job(), {}),
            (Policy{Mode::automatic, 5min, 0s, "the rule on line 12"}));
  for (const auto field : {&Job::partition, &Job::qos, &Job::account, &Job::user}) {
    Job other = batch_job();
    other.*field += "2";
    EXPECT_EQ(policy_for(settings, other, {}).timeout, 15min);
  }
}

TEST(Policy, ALaterRuleWinsOnlyWhatItSets) {
  const Settings settings{.rules = {{.users = {"ada"}, .sets = {Mode::cancel, 5min}, .line = 1},
                                    {.accounts = {"chem"}, .sets = {Mode::report}, .line = 2}}};
  EXPECT_EQ(policy_for(settings, batch_job(), {}), (Policy{Mode::report, 5min, 0s, "the rule on line 2"}));
}

TEST(Policy, TheUserWinsOverARule) {
  const Settings settings{.rules = {{.users = {"ada"}, .sets = {Mode::cancel, 5min, 1h}}}};
  EXPECT_EQ(policy_for(settings, batch_job(), {Mode::off, 1min, 0s}),
            (Policy{Mode::off, 1min, 0s, "the job's options"}));
}

TEST(Policy, AUsersTimesAreBroughtWithinTheBounds) {
  const Settings settings{.min_timeout = 1min, .max_timeout = 1h};
  EXPECT_EQ(policy_for(settings, batch_job(), {.timeout = 1s}).timeout, 1min);
  EXPECT_EQ(policy_for(settings, batch_job(), {.timeout = 2h}).timeout, 1h);
  EXPECT_EQ(policy_for(settings, batch_job(), {.silence = 1s}).silence_limit, 1min);
  // Shortening it would stop a job that its owner expects to be silent.
  EXPECT_EQ(policy_for(settings, batch_job(), {.silence = 2h}).silence_limit, 2h);
}

TEST(Policy, AnActionThatUsersMayNotChooseIsIgnored) {
  const Settings settings{.user_modes = {Mode::cancel}};
  EXPECT_EQ(policy_for(settings, batch_job(), {Mode::off}), policy_for(settings, batch_job(), {}));
  EXPECT_EQ(policy_for(settings, batch_job(), {Mode::cancel}).mode, Mode::cancel);
}

TEST(Policy, WhoMayNotOptOutMayOnlyShortenTheSilenceLimit) {
  const Settings settings{.silence_limit = 1h, .user_modes = {Mode::automatic}};
  EXPECT_EQ(policy_for(settings, batch_job(), {.silence = 0s}).silence_limit, 1h);
  EXPECT_EQ(policy_for(settings, batch_job(), {.silence = 2h}).silence_limit, 1h);
  EXPECT_EQ(policy_for(settings, batch_job(), {.silence = 5min}).silence_limit, 5min);
}

TEST(Policy, AnInteractiveJobIsActedOnOnlyIfItAsks) {
  const Settings settings{
      .silence_limit = 1h, .mode = Mode::cancel, .user_modes = {Mode::off, Mode::automatic}};
  for (const Choices& passive : {Choices{}, {.timeout = 1min}, {.silence = 0s}, {.mode = Mode::requeue}}) {
    EXPECT_EQ(policy_for(settings, interactive_job(), passive).mode, Mode::report);
  }
  EXPECT_EQ(policy_for(settings, interactive_job(), {Mode::automatic}).mode, Mode::automatic);
  EXPECT_EQ(policy_for(settings, interactive_job(), {.silence = 5min}).mode, Mode::cancel);
}

TEST(ShortestPatience, IsTheLeastTimeThatCouldApply) {
  const Settings settings{.rules = {{.users = {"bob"}, .sets = {.timeout = 5min, .silence = 10min}}}};
  EXPECT_EQ(shortest_patience({}, {}), 15min);
  EXPECT_EQ(shortest_patience(settings, {}), 5min);
  EXPECT_EQ(shortest_patience(settings, {.timeout = 1h}), 10min);
  EXPECT_EQ(shortest_patience(settings, {.timeout = 1h, .silence = 0s}), 1h);
}

TEST(ShortestPatience, NeverExceedsAJobsOwnTimes) {
  std::mt19937 random(1);
  const auto minutes = [&](unsigned least) {
    return Duration(1min) * static_cast<int>(least + random() % 6);
  };
  const auto some_choices = [&] {
    Choices choices;
    if (random() % 2 == 0) choices.timeout = minutes(1);
    if (random() % 2 == 0) choices.silence = minutes(0);
    return choices;
  };
  for (int round = 0; round < 5000; ++round) {
    Settings settings{.timeout = minutes(1), .silence_limit = minutes(0), .min_timeout = minutes(1)};
    if (random() % 2 == 0) settings.user_modes.clear();
    for (int i = 0; i < 3; ++i) {
      settings.rules.push_back({.users = {random() % 2 == 0 ? "ada" : "bob"}, .sets = some_choices()});
    }
    const Choices choices = some_choices();
    const Policy policy = policy_for(settings, batch_job(), choices);
    const Duration shortest = shortest_patience(settings, choices);
    ASSERT_LE(shortest, policy.timeout) << round;
    ASSERT_TRUE(policy.silence_limit == 0s || shortest <= policy.silence_limit) << round;
  }
}

}  // namespace
}  // namespace hangsight
