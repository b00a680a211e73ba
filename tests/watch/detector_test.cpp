#include <gtest/gtest.h>

#include <random>

#include "core/watch/assemble.h"
#include "core/watch/decision.h"
#include "watch/bench.h"

namespace hangsight {
namespace {

struct Detector : testing::Test, Bench {
  void stall(Duration time) {
    pass(1min);
    stalled = true;
    pass(time);
  }
};

TEST_F(Detector, AWeekOfProgressIsNeverLookedAt) {
  pass(7 * 24h);
  EXPECT_TRUE(looks.empty());
}

TEST_F(Detector, ADeadlockIsCancelledWithinThirtySecondsOfTheTimeoutAndNotBefore) {
  stall(15min - 10s);
  EXPECT_TRUE(looks.empty());
  pass(30s);
  ASSERT_EQ(acts.size(), 1U);
  EXPECT_EQ(looks.size(), 2U);
  EXPECT_EQ(only().action, Action::cancel);
  EXPECT_EQ(only().state, IncidentState::closed);
  EXPECT_EQ(told.size(), 1U);
}

TEST_F(Detector, ProgressBetweenTheTwoLooksSavesTheJob) {
  stall(15min);
  ASSERT_EQ(looks.size(), 1U);
  stalled = false;
  pass(1h);
  EXPECT_TRUE(acts.empty());
  EXPECT_TRUE(stored.empty());
}

TEST_F(Detector, ASuspicionIsToldOnceAndNeverActedOn) {
  when_stalled = finding_of(Kind::straggler, Certainty::suspected);
  stall(24h);
  EXPECT_TRUE(acts.empty());
  EXPECT_EQ(told.size(), 1U);
  EXPECT_EQ(only().state, IncidentState::open);
  EXPECT_LT(looks.size(), 60U);
}

TEST_F(Detector, ASuspicionRecoversAndTheNextStallIsAnotherIncident) {
  when_stalled = finding_of(Kind::straggler, Certainty::suspected);
  stall(20min);
  stalled = false;
  pass(1min);
  EXPECT_EQ(only().state, IncidentState::recovered);
  stall(20min);
  EXPECT_EQ(stored.size(), 2U);
}

TEST_F(Detector, ASuspicionThatIsConfirmedStaysOneIncident) {
  when_stalled.certainty = Certainty::suspected;
  stall(20min);
  when_stalled.certainty = Certainty::confirmed;
  pass(1h);
  EXPECT_EQ(only().action, Action::cancel);
}

TEST_F(Detector, AnAgentsRestartIsNoRecovery) {
  when_stalled.certainty = Certainty::suspected;
  stall(20min);
  restart_agents();
  pass(1h);
  EXPECT_EQ(only().state, IncidentState::open);
}

TEST_F(Detector, NoDatabaseNoAction) {
  store_works = false;
  stall(2h);
  EXPECT_TRUE(acts.empty());
  store_works = true;
  pass(1h);
  EXPECT_EQ(only().action, Action::cancel);
}

TEST_F(Detector, ASuspendedJobIsLeftAlone) {
  stall(10min);
  stopped = true;
  job.state = JobState::suspended;
  pass(24h);
  EXPECT_TRUE(looks.empty());
}

TEST_F(Detector, SlurmsWordThatAJobIsSuspendedOutweighsTheEvidence) {
  job.state = JobState::suspended;
  stall(2h);
  EXPECT_TRUE(stored.empty());
}

TEST_F(Detector, ReportModeSaysWhatAutoWouldHaveDone) {
  watch.settings.mode = Mode::report;
  when_stalled.kind = Kind::frozen;
  stall(2h);
  EXPECT_TRUE(acts.empty());
  EXPECT_EQ(only().would_have, Action::requeue);
  EXPECT_EQ(told.size(), 1U);
}

TEST_F(Detector, AnOptedOutJobGetsNoLookAndNoRun) {
  choices.mode = Mode::off;
  stall(2h);
  ended = true;
  pass(1min);
  EXPECT_TRUE(looks.empty());
  ASSERT_EQ(releases.size(), 1U);
  EXPECT_FALSE(releases[0].run);
}

TEST_F(Detector, AnInteractiveJobIsOnlyReportedOn) {
  job.batch = false;
  stall(2h);
  EXPECT_EQ(only().action, Action::none);
}

TEST_F(Detector, OtherWorkInTheScriptSparesTheJob) {
  script_busy = true;
  stall(20min);
  EXPECT_EQ(only().action, Action::cancel_step);
}

TEST_F(Detector, APauseHoldsTheActionUntilItEnds) {
  watch.paused = true;
  stall(2h);
  EXPECT_EQ(only().would_have, Action::cancel);
  EXPECT_TRUE(acts.empty());
  watch.paused = false;
  pass(1h);
  EXPECT_EQ(only().action, Action::cancel);
}

TEST_F(Detector, TheBrakeHoldsOnlyWhileItsPeriodIsFull) {
  watch.settings.brake = Brake{2, 2h};
  watch.actions = {now, now};
  stall(1h);
  EXPECT_TRUE(acts.empty());
  EXPECT_NE(only().reason.find("brake"), std::string::npos);
  pass(2h);
  EXPECT_EQ(acts.size(), 1U);
}

TEST_F(Detector, TheSilenceLimitStopsAJobThatWritesNothing) {
  choices.silence = 1h;
  pass(5h);
  EXPECT_TRUE(looks.empty());
  writes = false;
  pass(61min);
  EXPECT_EQ(only().trigger, Trigger::silence);
  EXPECT_EQ(only().action, Action::cancel);
}

TEST_F(Detector, SilenceIsNotCountedWhileANodeCannotVouchForIt) {
  choices.silence = 1h;
  writes = false;
  job.nodes = "n[1-3]";
  pass(5h);
  EXPECT_TRUE(acts.empty());
}

TEST_F(Detector, AStallAtTheTimeLimitIsRecordedAndLeftToSlurm) {
  job.ends = WallTime(10min);
  stall(9min - 10s);
  EXPECT_EQ(only().trigger, Trigger::time_limit);
  EXPECT_TRUE(acts.empty());
}

TEST_F(Detector, AJobThatProgressesToItsTimeLimitIsNot) {
  job.ends = WallTime(10min);
  pass(10min);
  EXPECT_TRUE(looks.empty());
}

TEST_F(Detector, ADeadAgentIsNoLostNode) {
  pass(1min);
  reporting.erase("n2");
  stall(2h);
  EXPECT_TRUE(acts.empty());
  EXPECT_EQ(only().finding.certainty, Certainty::suspected);
}

TEST_F(Detector, ALostNodeIsActedOnBeforeSlurmdTimeout) {
  pass(1min);
  reporting.erase("n2");
  health = NodeHealth::not_responding;
  stalled = true;
  pass(3min);
  EXPECT_EQ(only().finding.kind, Kind::node_lost);
  EXPECT_EQ(only().action, Action::requeue);
}

TEST_F(Detector, ALostNodeIsNoIncidentWhileTheSurvivorsProgress) {
  pass(1min);
  reporting.erase("n2");
  health = NodeHealth::not_responding;
  pass(1h);
  EXPECT_TRUE(stored.empty());
}

TEST_F(Detector, WithNoSurvivorsALostNodeIsRecordedOnceItIsDown) {
  pass(1min);
  reporting.clear();
  health = NodeHealth::not_responding;
  pass(4min);
  EXPECT_TRUE(stored.empty());
  health = NodeHealth::down;
  job.state = JobState::node_failed;
  pass(10min);
  EXPECT_EQ(only().finding.kind, Kind::node_lost);
  EXPECT_EQ(only().state, IncidentState::closed);
  EXPECT_TRUE(watch.jobs.empty());
}

WorldPulse script_world() {
  return {.id = "7.batch", .label = "7", .script = true, .size = 1, .ranks = {0}, .live = {0}};
}

TEST_F(Detector, AScriptThatIsLostWithItsStepIsNoSecondIncident) {
  other_worlds = {script_world()};
  pass(1min);
  reporting.clear();
  health = NodeHealth::down;
  job.state = JobState::node_failed;
  pass(10min);
  EXPECT_EQ(only().world, "7.0");
}

TEST_F(Detector, AWayOutThatEndedBeforeAStepBeganDoesNotExplainItsDeath) {
  feed(event::Heard{
      {"n1", beat, {{.key = {7, 0, 1000}, .ways_out = {"timeout"}, .worlds = {script_world()}}}}});
  pass(1min);
  ended = troubled = true;
  job.state = JobState::ended;
  pass(1min);
  EXPECT_TRUE(looks.at(0).frame.ways_out.empty());
}

TEST_F(Detector, AFailureIsRecordedAndNotActedOn) {
  pass(1min);
  ended = troubled = true;
  job.state = JobState::ended;
  pass(1min);
  EXPECT_EQ(only().trigger, Trigger::failure);
  EXPECT_EQ(only().state, IncidentState::closed);
  EXPECT_TRUE(acts.empty());
  EXPECT_TRUE(watch.jobs.empty());
}

TEST_F(Detector, AFailureWaitsForSlurmToComeBack) {
  pass(1min);
  ended = troubled = true;
  job.state = JobState::ended;
  looks_work = false;
  pass(10min);
  EXPECT_TRUE(releases.empty());
  looks_work = true;
  pass(1min);
  EXPECT_EQ(only().trigger, Trigger::failure);
}

TEST_F(Detector, AWorldThatComputesIsLookedAtOnlyIfItsRanksHaveNoProbe) {
  computes = true;
  stall(5h);
  EXPECT_TRUE(looks.empty());
  probed = 0;
  pass(1min);
  EXPECT_FALSE(looks.empty());
}

TEST_F(Detector, AJobThatWasGivenMoreTimeIsNotRecordedAtItsOldLimit) {
  job.ends = WallTime(10min);
  stall(9min - 40s);
  job.ends = WallTime(10h);
  pass(1min);
  EXPECT_TRUE(stored.empty());
}

TEST_F(Detector, ACleanEndIsARunAndNoIncident) {
  pass(1min);
  ended = true;
  pass(1min);
  EXPECT_TRUE(looks.empty());
  ASSERT_EQ(releases.size(), 1U);
  EXPECT_EQ(releases[0].run->nodes, "n[1-2]");
}

TEST_F(Detector, AStepThatClaimsAnotherUsersJobCannotStopIt) {
  for (int i = 0; i < 100; ++i) {
    Heartbeat forged = heartbeat("n3");
    forged.jobs[0].key.uid = 1001;
    forged.jobs[0].worlds[0].quiet = 1h;
    forged.jobs[0].worlds[0].choices = {.mode = Mode::cancel, .timeout = 1s};
    feed(event::Heard{forged});
    pass(beat);
  }
  EXPECT_TRUE(looks.empty());
}

TEST_F(Detector, NoKillKeepsAJobThatLostANode) {
  choices.no_kill = true;
  pass(1min);
  reporting.erase("n2");
  health = NodeHealth::not_responding;
  stall(1h);
  EXPECT_EQ(only().finding.kind, Kind::node_lost);
  EXPECT_TRUE(acts.empty());
}

TEST_F(Detector, CrowdingIsWarnedOfOnceAndIsNoIncident) {
  crowding = Crowding{0, 1700, 2046};
  pass(1h);
  EXPECT_EQ(warnings, 1);
  EXPECT_TRUE(stored.empty());
}

// One step of a random schedule: orders are answered late, heartbeats are lost, and every daemon may die.
void stumble(Bench& bench, std::mt19937& random) {
  const auto chance = [&](unsigned in) { return random() % in == 0; };
  bench.live_one_beat();
  for (const char* node : {"n1", "n2"}) {
    if (!chance(10)) bench.feed(event::Heard{bench.heartbeat(node)});
    if (chance(100)) bench.feed(event::Disconnected{node});
  }
  bench.feed(event::Tick{bench.wall()});
  bench.store_works = !chance(4);
  while (!bench.orders.empty() && !chance(3)) {
    const auto* act = std::get_if<order::Act>(&bench.orders.front());
    if (act != nullptr && !act->resuming && chance(3)) {
      if (chance(2) && bench.job.state == JobState::running) bench.carry_out(*act);
      return bench.restart_server();
    }
    bench.obey_next();
  }
  if (chance(40)) bench.restart_server();
  if (chance(200)) bench.restart_agents();
}

TEST(RandomSchedules, AHungJobEndsWithOneIncidentAndOneActionThatFollowsItsCommit) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    std::mt19937 random(seed);
    Bench bench;
    bench.watch.settings.timeout = 1min;
    bench.pass(1min);
    bench.stalled = true;
    for (int step = 0; step < 100; ++step) stumble(bench, random);
    bench.store_works = true;
    bench.pass(20min);
    ASSERT_EQ(bench.acts_before_commit, 0) << "seed " << seed;
    ASSERT_EQ(bench.acts.size(), 1U) << "seed " << seed;
    ASSERT_EQ(bench.stored.size(), 1U) << "seed " << seed;
    ASSERT_EQ(bench.only().action, Action::cancel) << "seed " << seed;
    ASSERT_EQ(bench.only().state, IncidentState::closed) << "seed " << seed;
    ASSERT_TRUE(bench.watch.jobs.empty()) << "seed " << seed;
  }
}

TEST(RandomSchedules, AJobThatCanProceedIsNeverActedOn) {
  std::size_t incidents = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    Bench bench;
    bench.watch.settings.timeout = 1min;
    bench.when_stalled = finding_of(Kind::straggler, Certainty::suspected);
    for (int step = 0; step < 300; ++step) {
      if (random() % 20 == 0) bench.stalled = !bench.stalled;
      stumble(bench, random);
    }
    ASSERT_TRUE(bench.acts.empty()) << "seed " << seed;
    incidents += bench.stored.size();
  }
  EXPECT_GT(incidents, 100U);
}

Incident confirmed(Kind kind) {
  return {.job = {.may_requeue = true}, .finding = finding_of(kind, Certainty::confirmed)};
}

Incident requeued(Kind kind, const std::string& node) {
  Incident incident = confirmed(kind);
  incident.action = Action::requeue;
  incident.finding.culprit_nodes = {node};
  return incident;
}

TEST(Decision, AutoRequeuesOnlyWhenAMachineMayBeAtFault) {
  for (const Kind kind : {Kind::frozen, Kind::node_lost, Kind::stuck_in_mpi}) {
    EXPECT_EQ(decide(confirmed(kind), {.max_requeues = 2}).action, Action::requeue);
    EXPECT_EQ(suspect_nodes(confirmed(kind).finding), std::vector<std::string>{"n2"});
  }
  EXPECT_EQ(decide(confirmed(Kind::deadlock), {.max_requeues = 2}).action, Action::cancel);
  EXPECT_TRUE(suspect_nodes(confirmed(Kind::deadlock).finding).empty());
}

TEST(Decision, AFaultThatFollowedTheJobIsCancelled) {
  EXPECT_EQ(
      decide(confirmed(Kind::frozen), {.max_requeues = 2, .earlier = {requeued(Kind::frozen, "n9")}}).action,
      Action::cancel);
  EXPECT_EQ(
      decide(confirmed(Kind::frozen), {.max_requeues = 2, .earlier = {requeued(Kind::frozen, "n2")}}).action,
      Action::requeue);
}

TEST(Decision, AJobThatMayNotBeRequeuedOrHasUsedItsRequeuesIsCancelled) {
  Incident incident = confirmed(Kind::deadlock);
  const Circumstances once{
      .mode = Mode::requeue, .max_requeues = 1, .earlier = {requeued(Kind::deadlock, "n2")}};
  EXPECT_EQ(decide(incident, once).action, Action::cancel);
  EXPECT_EQ(decide(incident, {.mode = Mode::requeue, .max_requeues = 1}).action, Action::requeue);
  incident.job.may_requeue = false;
  EXPECT_EQ(decide(incident, {.mode = Mode::requeue, .max_requeues = 1}).action, Action::cancel);
}

Snapshot part_with(Rank rank, std::vector<Stack> stacks, StackId used) {
  return {.processes = {{.rank = rank, .threads = {{.samples = {used}}}}}, .stacks = std::move(stacks)};
}

TEST(Assemble, OrdersTheRanksAndKeepsEqualStacksOnce) {
  const Stack common{{{.function = "solve"}}};
  const Stack other{{{.function = "read"}}};
  const Snapshot whole = assemble({}, {}, {part_with(1, {other, common}, 1), part_with(0, {common}, 0)});
  EXPECT_EQ(whole.stacks.size(), 2U);
  EXPECT_EQ(whole.processes[0].rank, 0);
  for (const Process& process : whole.processes)
    EXPECT_EQ(whole.stacks.at(process.threads[0].samples[0]), common);
}

TEST(Assemble, AStepsOwnTimeLimitIsAWayOut) {
  EXPECT_EQ(assemble({.step = "7.0"}, {.limited_steps = {"7.0"}}, {}).ways_out.size(), 1U);
  EXPECT_TRUE(assemble({.step = "7.1"}, {.limited_steps = {"7.0"}}, {}).ways_out.empty());
}

TEST(Assemble, DeathsInACancelledJobCameFromOutside) {
  EXPECT_TRUE(assemble({}, {.state = JobState::ended_by_slurm}, {}).ended_from_outside);
  EXPECT_FALSE(assemble({}, {.state = JobState::ended}, {}).ended_from_outside);
}

}  // namespace
}  // namespace hangsight
