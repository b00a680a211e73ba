#include <gtest/gtest.h>

#include <csignal>

#include "verdicts/sketch.h"

namespace hangsight::sketch {
namespace {

constexpr std::int32_t exit_code_1 = 1 << 8;

// Rank 2 has not come to the reduction, and the others have only just entered it.
Sketch at_work() {
  Sketch job(4);
  job.in({0, 1, 3}, collective("MPI_Allreduce", 20));
  for (Rank rank = 0; rank < 4; ++rank) job[rank].mpi_quiet = 0s;
  return job;
}

void hoard(Sketch& job, Rank rank, std::uint64_t live) {
  const StackId site = job.stack({user("main"), user("make_context"), probe_frame});
  job.mpi(rank).ledger = {.created = live,
                          .peak = live,
                          .limit = 2046,
                          .sites = {{.call = "MPI_Comm_create", .stack = site, .created = live}}};
}

const Operation create = as("MPI_Comm_create", barrier(), Pattern::constructor);

TEST(Crash, ARanksOwnSignalBeatsTheOrderOfDeaths) {
  Sketch job = at_work();
  job.in({1}, finalize);
  job.mpi(1).fatal_signal = {.number = SIGSEGV,
                             .thread = job.thread(1).id,
                             .stack = job.stack({user("main"), probe_frame, user("release_cache")})};
  job.mpi(0).fatal_signal = {.number = SIGTERM, .from_outside = true};
  job.dies({0, 2, 3});
  job.dies({1}, 200ms);
  EXPECT_EQ(gist(job), "crash 1 confirmed");
  EXPECT_TRUE(job.finding().failure);
  EXPECT_EQ(job.finding().summary,
            "Rank 1 on n1 died of SIGSEGV in release_cache at app.c:8, inside MPI_Finalize.");
  job.snapshot.ended_from_outside = true;
  EXPECT_EQ(gist(job), "none");
}

TEST(Crash, AmongRanksKilledTogetherItIsTheOneThatWasAwaited) {
  Sketch job = at_work();
  job.dies({0, 1, 3}, 0ms, SIGKILL);
  job.dies({2}, 1ms, SIGKILL);
  EXPECT_EQ(gist(job), "crash 2 confirmed");
  EXPECT_EQ(lacks(job, {"SIGKILL", "MPI_Allreduce"}), "");
  job.snapshot.ways_out = {"timeout"};
  EXPECT_EQ(gist(job), "none");
}

TEST(Crash, IsNoneWhenAllDieAsOneUnlessForMemory) {
  Sketch job(4);
  job.dies({0, 1, 2, 3}, 1s);
  EXPECT_EQ(gist(job), "none");
  job[0].death->out_of_memory = job[1].death->out_of_memory = true;
  EXPECT_EQ(gist(job), "crash nobody confirmed");
  job.dies({0, 1}, 1s);
  job.dies({3}, 0s);
  EXPECT_EQ(gist(job), "crash 3 confirmed");
}

TEST(Crash, IsNotALookThatCatchesTheLauncherHalfWayThroughItsRanks) {
  Sketch job(3);
  job.in({0, 1, 2}, barrier());
  job.dies({2}, 0s, SIGTERM);
  EXPECT_EQ(gist(job), "crash 2 confirmed");
  job[0].threads.clear();
  job[1].threads.clear();
  EXPECT_EQ(gist(job), "none");
}

TEST(Crash, AWatchdogsExitInsideACallIsNone) {
  Sketch job(2);
  job.in({0}, recv(1, 1));
  job.in({1}, recv(0, 1));
  job.dies({0}, 0ms, exit_code_1);
  job.dies({1}, 1ms, SIGKILL);
  EXPECT_EQ(gist(job), "none");
  job.dies({1}, 1s, SIGTERM);
  EXPECT_EQ(gist(job), "none");
}

TEST(Crash, IsNotHiddenByAPeerThatMpiEndsForIt) {
  Sketch job = at_work();
  job.dies({0}, 0ms, exit_code_1);
  job.dies({1, 2, 3}, 1ms, SIGKILL);
  EXPECT_EQ(gist(job), "crash 2 confirmed");
}

TEST(Crash, OfAnotherThreadIsNotInsideTheCall) {
  Sketch job(2);
  job.in({0, 1}, barrier());
  job.mpi(1).fatal_signal = {.number = SIGSEGV, .thread = job.mpi(1).calls[0].thread};
  job.dies({0, 1});
  EXPECT_EQ(lacks(job, {"inside MPI_Barrier"}), "");
  ++job.mpi(1).fatal_signal->thread;
  EXPECT_NE(lacks(job, {"inside MPI_Barrier"}), "");
}

TEST(Crash, IsNotALoneTaskWhoseStepWasCancelled) {
  Sketch job(1);
  job[0].mpi.reset();
  job.dies({0}, 0s, SIGKILL);
  EXPECT_EQ(gist(job), "none");
  job[0].death->out_of_memory = true;
  EXPECT_EQ(gist(job), "crash 0 confirmed");
}

TEST(Crash, AdvisesByTheSignal) {
  Sketch job = at_work();
  job.mpi(2).fatal_signal = {.number = SIGFPE, .address = 0x1234};
  job.dies({0, 1, 2, 3});
  EXPECT_NE(job.finding().user_advice.find("division by zero"), std::string::npos);
  EXPECT_NE(lacks(job, {"0x1234"}), "");
  job.mpi(2).fatal_signal->number = SIGSEGV;
  EXPECT_EQ(lacks(job, {"0x1234"}), "");
}

TEST(Crash, AnOrdinaryExitOrAbortIsNone) {
  Sketch exited = at_work();
  exited.mpi(2).called_exit = true;
  exited.dies({2}, 0ms, exit_code_1);
  exited.dies({0, 1, 3}, 1ms, SIGKILL);
  EXPECT_EQ(gist(exited), "none");
  exited.mpi(0).error = {.operation = barrier(), .error_class = "MPI_ERR_OTHER"};
  exited.dies({0, 1, 3}, 1s);
  EXPECT_EQ(gist(exited), "none");

  Sketch aborted = at_work();
  aborted.in({2}, {.call = "MPI_Abort", .pattern = Pattern::abort});
  aborted.dies({0, 1, 3});
  EXPECT_EQ(gist(aborted), "none");
  aborted.dies({2}, 1s);
  EXPECT_EQ(gist(aborted), "none");
}

TEST(Crash, SurvivorsAreOfferedForEndingOnlyOnceAllHaveWaited) {
  Sketch job = at_work();
  job.dies({2}, 0s, SIGKILL);
  job[0].mpi_quiet = job[1].mpi_quiet = timeout;
  EXPECT_EQ(gist(job), "crash 2 confirmed");
  EXPECT_EQ(job.finding().waiting.text(), "");
  job[3].mpi_quiet = timeout;
  EXPECT_EQ(job.finding().waiting.text(), "0-1,3");
  job.mpi(2).called_exit = true;
  job.dies({2}, 0s, exit_code_1);
  EXPECT_EQ(gist(job), "early-exit 2 confirmed");
}

TEST(Crash, OfATaskWithoutMpiNeedsItsStatus) {
  Sketch job(1);
  job[0].mpi.reset();
  for (const int signal : {SIGSEGV, SIGABRT}) {
    job.dies({0}, 0s, signal);
    EXPECT_EQ(gist(job), "crash 0 confirmed");
  }
  for (const std::optional<std::int32_t> status : {std::optional(exit_code_1), std::optional(0), any}) {
    job.dies({0}, 0s, status);
    EXPECT_EQ(gist(job), "none");
  }
}

TEST(MpiError, BlamesTheCallThatFailedUnlessTheRankSurvivedIt) {
  Sketch job = at_work();
  job.mpi(2).error = {
      .operation = {.call = "MPI_Allreduce", .pattern = Pattern::collective, .handle = 0x75bcd15},
      .error_class = "MPI_ERR_COMM",
      .stack = job.stack({user("main"), user("sum_density"), probe_frame})};
  job.mpi(2).called_exit = true;
  job.dies({0, 1, 2, 3});
  EXPECT_EQ(gist(job), "mpi-error 2 confirmed");
  EXPECT_EQ(lacks(job, {"invalid communicator", "sum_density", "0x75bcd15"}), "");
  job.mpi(2).error->survived = true;
  EXPECT_EQ(gist(job), "none");
}

TEST(MpiError, IsNotHiddenByACrashLaterInTheSameCall) {
  Sketch job(2);
  job.in({1}, send(9, 0));
  job.mpi(1).error = {.operation = send(9, 0), .error_class = "MPI_ERR_RANK"};
  job.dies({1}, 0ms, SIGSEGV);
  job.dies({0}, 1ms, SIGKILL);
  EXPECT_EQ(gist(job), "mpi-error 1 confirmed");
  job.mpi(1).calls.clear();
  EXPECT_EQ(gist(job), "crash 1 confirmed");
}

TEST(MpiError, InAWaitNamesTheRequestAndItsPeer) {
  Sketch job(3);
  job.waits(1, Pattern::all_of, {recv(2, 7)});
  job.mpi(1).error = {.operation = job.mpi(1).calls[0].operation, .error_class = "MPI_ERR_TRUNCATE"};
  job.dies({0, 1, 2});
  EXPECT_EQ(gist(job), "mpi-error 1 confirmed");
  EXPECT_EQ(lacks(job, {"Its peer was rank 2", "source=2, tag=7"}), "");
}

TEST(MpiError, TellsOfAMismatchBehindIt) {
  Sketch job(3);
  job.in({0, 1, 2}, bcast(0, 4, 1));
  job.mpi(1).error = {.operation = bcast(0, 4, 1), .error_class = "MPI_ERR_TRUNCATE"};
  job.dies({0, 1, 2});
  EXPECT_NE(lacks(job, {"At collective number"}), "");
  job.mpi(0).calls[0].operation = bcast(0, 4, 100);
  EXPECT_EQ(gist(job), "mpi-error 1 confirmed");
  EXPECT_EQ(lacks(job, {"rank 0 passed 800 bytes to MPI_Bcast"}), "");
}

TEST(MpiError, OfATransportIsAConsequenceOfThePeersDeath) {
  Sketch job(3);
  job.in({0}, recv(2, 1));
  job.mpi(0).error = {
      .operation = recv(2, 1), .error_class = "MPI_ERR_OTHER", .text = "Connection reset by peer"};
  job.dies({0, 1, 2});
  EXPECT_EQ(gist(job), "crash 2 confirmed");
  job.dies({1, 2}, 1s);
  EXPECT_EQ(gist(job), "mpi-error 0 confirmed");
  EXPECT_EQ(lacks(job, {"Its peer was rank 2 on n2"}), "");
}

TEST(MpiError, ThatIsVagueAndLateDoesNotHideAKilledRank) {
  Sketch job = at_work();
  job.mpi(0).error = {.operation = barrier(), .error_class = "MPI_ERR_OTHER"};
  job.dies({0, 1, 2, 3}, 1s);
  EXPECT_EQ(gist(job), "mpi-error 0 confirmed");
  job.dies({2}, 0s);
  EXPECT_EQ(gist(job), "crash 2 confirmed");
}

TEST(Exhaustion, BlamesTheHolderAndNotTheRankThatFailed) {
  Sketch job(2);
  hoard(job, 0, 2046);
  job.mpi(1).ledger.nulls = 2046;
  job.mpi(1).error = {.operation = create, .error_class = "MPI_ERR_OTHER"};
  job.dies({0, 1});
  EXPECT_EQ(gist(job), "comm-exhaustion 0 confirmed");
  EXPECT_TRUE(job.finding().failure);
  EXPECT_EQ(lacks(job, {"MPI_Comm_create in make_context", "a leak", "MPI_COMM_NULL"}), "");
  hoard(job, 0, 12);
  EXPECT_EQ(gist(job), "mpi-error 1 confirmed");
}

TEST(Exhaustion, IsAStallWhileTheConstructorHangs) {
  Sketch job(3);
  job.in({0, 1, 2}, create);
  hoard(job, 0, 2046);
  EXPECT_EQ(gist(job), "comm-exhaustion 0 confirmed");
  EXPECT_FALSE(job.finding().failure);
  hoard(job, 0, 2000);
  job.in({0, 1}, barrier());
  EXPECT_EQ(gist(job), "collective-mismatch 2 confirmed");
  EXPECT_EQ(lacks(job, {"2,000 live communicators of a possible 2,046", "make_context"}), "");
}

TEST(Ledger, CommunicatorsThatAreFreedAreNoLeak) {
  Sketch job(2);
  job.mpi(0).ledger = {.created = 90'001, .freed = 90'000, .peak = 1, .limit = 2046};
  job.mpi(1).ledger.nulls = 90'001;
  EXPECT_EQ(gist(job), "none");
  EXPECT_EQ(lacks(job, {"no leak"}), "");
}

}  // namespace
}  // namespace hangsight::sketch
