#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <csignal>

#include "agent/exit_status.h"
#include "agent/pulse.h"
#include "agent/spool.h"
#include "os/clocks.h"
#include "os/files.h"
#include "os/scratch_folder.h"
#include "os/spawn.h"

namespace hangsight {
namespace {

TEST(ExitStatus, IsReadFromADeadProcessAndNotFromALiveOne) {
  const Pid child = *spawn({"sleep", "600"}, {}, std::nullopt);
  const ProcessId id{child, read_stat(child)->start_ticks};
  const Descriptor handle = open_process(id);
  EXPECT_EQ(exit_status_of(id, handle.get()), std::nullopt);
  kill(child, SIGKILL);
  siginfo_t death{};
  ASSERT_EQ(waitid(P_PID, static_cast<id_t>(child), &death, WEXITED | WNOWAIT), 0);
  EXPECT_EQ(exit_status_of(id, handle.get()), SIGKILL);
  waitpid(child, nullptr, 0);
  // Only newer kernels keep it for longer.
  EXPECT_EQ(exit_status_of(id, handle.get()).value_or(SIGKILL), SIGKILL);
}

// One process's counters, sampled each second.
struct Sampled : testing::Test {
  Vitals vitals;
  std::optional<PagePulse> page;
  ProcStat stat;
  ProcIo io;

  bool sample(int times = 1) {
    bool wrote = false;
    for (int i = 0; i < times; ++i) {
      if (page) vitals.take_page(*page);
      wrote |= vitals.take_proc(stat, io, false, 1s);
    }
    return wrote;
  }
};

TEST_F(Sampled, AWaitIsTimedFromTheCallsStartAndNotFromTheWorkBeforeIt) {
  page = PagePulse{};
  sample(100);
  EXPECT_FALSE(vitals.in_mpi());
  page->blocked = true;
  sample(4);
  EXPECT_TRUE(vitals.in_mpi());
  EXPECT_EQ(vitals.mpi_quiet(), 3s);
}

TEST_F(Sampled, APageThatArrivesBetweenSamplesStartsTheClockOfMpi) {
  sample(100);
  page = PagePulse{.blocked = true};
  vitals.take_page(*page);
  sample(3);
  EXPECT_EQ(vitals.mpi_quiet(), 2s);
}

TEST_F(Sampled, FailedPollsAreNoProgress) {
  page = PagePulse{};
  for (int i = 0; i < 10; ++i, ++page->polls) sample();
  EXPECT_TRUE(vitals.in_mpi());
  EXPECT_EQ(vitals.mpi_quiet(), 8s);
}

TEST_F(Sampled, ARankThatPolledOnceIsNotWaiting) {
  page = PagePulse{};
  sample();
  ++page->polls;
  sample(10);
  EXPECT_FALSE(vitals.in_mpi());
}

TEST_F(Sampled, ClocksStandStillWhileItIsStopped) {
  page = PagePulse{.blocked = true};
  sample(3);
  stat.stopped = true;
  sample(1000);
  stat.stopped = false;
  sample();
  EXPECT_EQ(vitals.mpi_quiet(), 2s);
}

TEST_F(Sampled, BytesWrittenAreOutputUnlessTheyLookLikeMpisTraffic) {
  page = PagePulse{};
  sample();
  ++io.written;
  EXPECT_TRUE(sample());
  ++page->progress;
  ++io.written;
  ++io.read;
  EXPECT_FALSE(sample());
  ++page->progress;
  ++io.written;
  EXPECT_TRUE(sample());
  ++page->progress;
  ++io.stored;
  EXPECT_TRUE(sample());
}

TEST_F(Sampled, LoadingAChildIsNoFileIo) {
  sample();
  ++io.read;
  ++stat.reaped_faults;
  sample();
  EXPECT_EQ(vitals.io_quiet(), 2s);
  ++io.read;
  sample();
  EXPECT_EQ(vitals.io_quiet(), 0s);
}

TEST_F(Sampled, ItStopsComputingWithinATimeoutOfFallingAsleep) {
  for (int i = 0; i < 10; ++i, stat.cpu += 1s) sample();
  EXPECT_TRUE(vitals.computes());
  sample(6);
  EXPECT_FALSE(vitals.computes());
}

TEST_F(Sampled, OneLongSleepIsToldFromManyShortOnes) {
  for (std::uint64_t sleeps = 0; sleeps < 20; ++sleeps) {
    sample();
    vitals.take_sleeps(sleeps, 1s);
  }
  EXPECT_EQ(vitals.longest_sleep(), 2s);
  for (int i = 0; i < 10; ++i) vitals.take_sleeps(19, 1s);
  EXPECT_EQ(vitals.longest_sleep(), 12s);
}

void put_file(const std::string& folder, const std::string& name, std::string_view contents) {
  ASSERT_TRUE(make_folder(folder, 0700));
  ASSERT_TRUE(replace_file(folder + '/' + name, contents));
}

TEST(Cgroup, Version1ListsTheStepAndSeesItFreeze) {
  const ScratchFolder mount;
  const std::string step = mount.path() + "/freezer/slurm/uid_5/job_7/step_0";
  put_file(step, "cgroup.procs", "11\n12\n");
  put_file(step, "freezer.state", "THAWED\n");
  const auto cgroup = StepCgroup::of(
      "5:cpuset:/slurm/uid_5/job_7/step_0/task_0\n3:freezer:/slurm/uid_5/job_7/step_0\n0::/\n", mount.path());
  ASSERT_TRUE(cgroup);
  EXPECT_EQ(cgroup->processes(), (std::vector<Pid>{11, 12}));
  EXPECT_FALSE(cgroup->frozen());
  put_file(step, "freezer.state", "FROZEN\n");
  EXPECT_TRUE(cgroup->frozen());
}

TEST(Cgroup, Version2LeavesOutSlurmsOwnProcesses) {
  const ScratchFolder mount;
  const std::string step = mount.path() + "/slurmstepd.scope/job_7/step_0";
  put_file(step, "cgroup.procs", "");
  put_file(step + "/slurm", "cgroup.procs", "10\n");
  put_file(step + "/user", "cgroup.procs", "");
  put_file(step + "/user/task_0", "cgroup.procs", "11\n");
  const auto cgroup = StepCgroup::of("0::/slurmstepd.scope/job_7/step_0/user/task_0\n", mount.path());
  ASSERT_TRUE(cgroup);
  EXPECT_EQ(cgroup->processes(), std::vector<Pid>{11});
  EXPECT_FALSE(cgroup->frozen());
  put_file(step + "/user/task_0", "cgroup.events", "populated 1\nfrozen 1\n");
  EXPECT_TRUE(cgroup->frozen());
}

TEST(Cgroup, OneThatIsNotASlurmStepsIsIgnored) {
  EXPECT_FALSE(StepCgroup::of("0::/system.slice/slurmd.service\n"));
}

TEST(Launchers, AreKnownByTheFileThatIsRun) {
  EXPECT_EQ(launcher_of("/usr/bin/orterun"), Launcher::mpirun);
  EXPECT_EQ(launcher_of("/opt/mpich/bin/hydra_pmi_proxy"), Launcher::hydra_proxy);
  EXPECT_EQ(launcher_of("/home/ada/mpirun_all"), Launcher::none);
}

TEST(Spool, OutlivesItsAgentUntilTheServerReleasesIt) {
  const ScratchFolder folder;
  const WorldRef ref{{7, 1}, "mpirun-../../odd"};
  const Bequest bequest{{.key = ref.job, .worlds = {{.id = ref.world}}}, {.output_tail = "last words"}};
  ASSERT_TRUE(Spool(folder.path()).add(bequest));
  put_file(folder.path(), "damaged.json", "{");
  Spool spool(folder.path());
  EXPECT_EQ(spool.entries().size(), 1U);
  EXPECT_EQ(spool.read(ref), bequest.part);
  spool.remove(ref);
  EXPECT_EQ(list_folder(folder.path()), std::vector<std::string>{"damaged.json"});
}

TEST(Spool, RefusesWhatIsPastItsLimit) {
  const ScratchFolder folder;
  Spool spool(folder.path());
  for (std::uint32_t job = 0; job < Spool::most_entries; ++job)
    ASSERT_TRUE(spool.add({{.key = {job}, .worlds = {{}}}}));
  EXPECT_FALSE(spool.add({{.key = {9999}, .worlds = {{}}}}));
}

// A real shell script, watched as a batch step.
struct Script : testing::Test {
  Loop loop;
  Census census{loop, [] {}};
  Pid shell = 0;

  void start(const std::string& text) {
    const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
    shell = spawn({"sh", "-c", text}, {}, Streams{nothing.get(), nothing.get(), nothing.get()}).value();
    census.update_step("file", {.id = "7.batch",
                                .script = true,
                                .size = 1,
                                .tasks = {{.process = {shell, read_stat(shell)->start_ticks}}}});
  }

  template <class Condition>
  bool comes_to(Condition condition) {
    for (const Instant deadline = monotonic_now() + 1min; monotonic_now() < deadline; usleep(10'000)) {
      census.sample(1s, false);
      if (condition(pulse_of(census, wall_now()))) return true;
    }
    return false;
  }

  void TearDown() override {
    for (const auto& [id, member] : census.members()) signal_process(id, SIGKILL);
    waitpid(shell, nullptr, 0);
  }
};

TEST_F(Script, TheProgramStandsForTheTaskAndNotTheShellAroundIt) {
  start("sleep 600; true");
  EXPECT_TRUE(comes_to([](const JobPulse& job) {
    return job.worlds.at(0).program.executable.ends_with("/sleep") && job.script_busy;
  }));
}

TEST_F(Script, ANewStepIsNotAgedByTheTimeThatItsNodeWasIdle) {
  start("exec sleep 600");
  census.sample(1h, true);
  census.sample(1s, true);
  const JobPulse job = pulse_of(census, wall_now());
  EXPECT_LE(job.worlds.at(0).quiet.value(), 1s);
  EXPECT_LE(job.unwritten, 1s);
}

TEST_F(Script, SilenceStandsStillWhileEveryRankIsStopped) {
  start("exec sleep 600");
  const Pid rank = spawn({"sleep", "600"}, {}, std::nullopt).value();
  kill(rank, SIGSTOP);
  waitpid(rank, nullptr, WUNTRACED);
  census.update_step("step",
                     {.id = "7.0", .size = 1, .tasks = {{.process = {rank, read_stat(rank)->start_ticks}}}});
  for (int i = 0; i < 9; ++i) census.sample(1s, true);
  EXPECT_EQ(census.unwritten(), 0s);
}

TEST_F(Script, APollWithNoTimeoutIsNoWork) {
  start("exec /usr/bin/python3 -c 'import select; select.poll().poll()'");
  EXPECT_TRUE(comes_to([](const JobPulse& job) { return !job.script_busy; }));
}

TEST_F(Script, TimeoutIsAWayOut) {
  start("timeout 600 sleep 600; true");
  EXPECT_TRUE(comes_to([](const JobPulse& job) { return job.ways_out.size() == 1; }));
}

TEST_F(Script, ALoopAroundSleepMakesNoProgress) {
  start("while :; do sleep 0.01; done");
  EXPECT_TRUE(
      comes_to([](const JobPulse& job) { return job.worlds.at(0).quiet > 5s && job.ways_out.empty(); }));
}

TEST_F(Script, AnotherProcessWithTheTasksPidIsNotTheTask) {
  start("exec sleep 600");
  census.update_step("old", {.id = "6.0", .size = 1, .tasks = {{.process = {shell, 1}}}});
  census.sample(1s, false);
  EXPECT_TRUE(census.members().at({shell, 1}).death);
  EXPECT_FALSE(census.members().rbegin()->second.death);
}

}  // namespace
}  // namespace hangsight
