#include <gtest/gtest.h>

#include <functional>

#include "core/diagnosis/frames.h"
#include "verdicts/sketch.h"

namespace hangsight::sketch {
namespace {

Sketch crossed_receives(Rank size = 2) {
  Sketch job(size);
  job.in({0}, recv(1, 8));
  job.in({1}, recv(0, 8));
  for (Rank rank = 2; rank < size; ++rank) job.in({rank}, barrier());
  return job;
}

Sketch all_wait_for_rank_2() {
  Sketch job(4);
  job.in({0, 1, 3}, barrier());
  return job;
}

Sketch all_in(const Operation& operation) {
  Sketch job(4);
  job.in({0, 1, 2, 3}, operation);
  return job;
}

TEST(Deadlock, BlamesTheCycleAndNotThoseWhoWaitForIt) {
  const Finding finding = crossed_receives(64).finding();
  EXPECT_EQ(gist(finding), "deadlock 0-1 confirmed");
  EXPECT_EQ(finding.summary, "Ranks 0 and 1 wait for each other; 62 more wait for them.");
  EXPECT_EQ(finding.waiting.text(), "0-63");
  ASSERT_EQ(finding.parties.size(), 3);
  EXPECT_EQ(finding.parties[0].waits_for, std::vector<std::uint32_t>{1});
  EXPECT_EQ(finding.parties[2].waits_for, (std::vector<std::uint32_t>{0, 1}));
}

TEST(Deadlock, CrossesCommunicatorsAndShowsTheirLineage) {
  Sketch job(3);
  job.make({.id = 7, .parent = world_object, .made_by = "MPI_Comm_create"}, {2, 1});
  job.make({.id = 8, .parent = 7, .made_by = "MPI_Comm_dup"}, {2, 1});
  job.make({.id = 9, .parent = 7, .made_by = "MPI_Comm_split"}, {2, 1});
  job.in({2}, recv(1, 77, 8));
  job.in({1}, bcast(0, 1, 1, 9));
  job.in({0}, finalize);
  EXPECT_EQ(gist(job), "deadlock 1-2 confirmed");
  EXPECT_EQ(lacks(job, {"MPI_Recv(source=1, tag=77) on #2", "#2 = dup of #1", "#3 = split of #1",
                        "#1 = create of MPI_COMM_WORLD (ranks 1-2)", "exchange at app.c:8"}),
            "");
}

TEST(Deadlock, SendsWithNoReceiveShowTheirSize) {
  Sketch job(2);
  job.in({0}, send(1, 5, world_object, 4096));
  job.in({1}, send(0, 5, world_object, 4096));
  EXPECT_EQ(gist(job), "deadlock 0-1 confirmed");
  EXPECT_EQ(lacks(job, {"4,096 bytes with tag 5"}), "");
  job.mpi(1).pending.push_back(as("MPI_Irecv", recv(0, 5)));
  EXPECT_EQ(gist(job), "stuck-in-mpi 0 confirmed");
}

TEST(Deadlock, IsNoneUntilTheRanksHaveWaited) {
  Sketch job = crossed_receives();
  job[1].mpi_quiet = timeout / 2;
  EXPECT_EQ(gist(job), "none");
  job[1].mpi_quiet = timeout - 500ms;
  EXPECT_EQ(gist(job), "deadlock 0-1 confirmed");
}

TEST(Deadlock, BeatsAStragglerElsewhereButIsThenSuspected) {
  Sketch job = crossed_receives(4);
  job.mpi(3) = Sketch(4).mpi(3);
  EXPECT_EQ(gist(job), "deadlock 0-1 suspected");
}

TEST(Deadlock, YieldsToAStragglerThatAloneHoldsUpARank) {
  Sketch job = crossed_receives(4);
  job.mpi(3) = Sketch(4).mpi(3);
  job.in({2}, recv(3, 1));
  EXPECT_EQ(gist(job), "straggler 3 suspected");
  EXPECT_EQ(lacks(job, {"Ranks 0 and 1 wait for each other"}), "");
}

TEST(Deadlock, DetachingABufferWaitsForTheReceiver) {
  Sketch job(3);
  job.in({0}, {.call = "MPI_Buffer_detach"});
  job.in({1, 2}, barrier());
  EXPECT_EQ(gist(job), "deadlock nobody suspected");
  job.did(0, as("MPI_Bsend", send(1, 1)));
  EXPECT_EQ(gist(job), "deadlock 0-1 confirmed");
  job.mpi(1) = Sketch(3).mpi(1);
  EXPECT_EQ(gist(job), "straggler 1 suspected");
}

TEST(Deadlock, OneLiveAlternativeIsAWayOut) {
  Sketch job(3);
  job.waits(0, Pattern::any_of, {recv(1, 1), recv(2, 1)});
  job.in({1}, recv(0, 1));
  EXPECT_EQ(gist(job), "straggler 2 suspected");
  job.mpi(0).calls[0].operation.pattern = Pattern::all_of;
  EXPECT_EQ(gist(job), "deadlock 0-1 suspected");
}

TEST(Deadlock, JoinsTheSidesOfAnIntercommunicator) {
  Sketch job(3);
  job.make({.id = 5, .made_by = "MPI_Intercomm_create", .remote_size = 1}, {0, 1});
  job.make({.id = 5, .made_by = "MPI_Intercomm_create", .remote_size = 2, .side = 1}, {2});
  job.in({0, 1}, recv(0, 3, 5));
  job.in({2}, recv(1, 3, 5));
  EXPECT_EQ(gist(job), "deadlock 1-2 confirmed");
}

TEST(Deadlock, AWindowLockWaitsForItsHolderAndNotItsTarget) {
  Sketch job(3);
  job.make({.id = 5, .kind = ObjectKind::window, .made_by = "MPI_Win_create"}, {0, 1, 2});
  const Operation lock{
      .call = "MPI_Win_lock", .pattern = Pattern::lock, .on = 5, .to = Envelope{0}, .exclusive = true};
  job.mpi(1).locks = {lock};
  job.in({0, 1}, barrier());
  job.in({2}, lock);
  EXPECT_EQ(gist(job), "deadlock 1-2 confirmed");
  EXPECT_EQ(lacks(job, {"Rank 1 holds the lock of MPI_Win_lock(exclusive, target=0)"}), "");
  job.mpi(2).locks = {lock};
  job.in({2}, {.call = "MPI_Win_unlock", .pattern = Pattern::one_sided, .on = 5, .to = Envelope{0}});
  EXPECT_EQ(gist(job), "deadlock 1-2 confirmed");
  job.mpi(1).locks[0].exclusive = job.mpi(2).locks[0].exclusive = false;
  EXPECT_EQ(gist(job), "stuck-in-mpi 2 suspected");
}

TEST(Doubts, EachOneKeepsADeadlockSuspected) {
  const Thread sleeper{.id = 101, .activity = Activity::timed};
  const std::vector<std::pair<std::string, std::function<void(Sketch&)>>> doubts{
      {"polls", [](Sketch& job) { job.mpi(0).calls[0].polling = true; }},
      {"callback",
       [](Sketch& job) { job.thread(0).samples = {job.stack({user("main"), probe_frame, user("sum")})}; }},
      {"debugger", [](Sketch& job) { job[0].tracer = 991; }},
      {"overflowed", [](Sketch& job) { job.mpi(0).overflows = {"channels"}; }},
      {"outside this", [](Sketch& job) { job.mpi(0).outside_peers = true; }},
      {"SIGALRM", [](Sketch& job) { job[1].catches_alarm = true; }},
      {"never saw", [](Sketch& job) { job.mpi(0).calls[0].unknown_requests = true; }},
      {"captured", [](Sketch& job) { job[0].threads.clear(); }},
      {"cannot see rank 2", [](Sketch& job) { job.snapshot.size = 3; }},
      {"own time limit", [](Sketch& job) { job.snapshot.ways_out = {"the step has its own time limit"}; }},
      {"another thread",
       [&](Sketch& job) {
         job.mpi(0).level = ThreadLevel::multiple;
         job[0].threads.push_back(sleeper);
       }},
  };
  for (const auto& [words, change] : doubts) {
    Sketch job = crossed_receives();
    change(job);
    EXPECT_EQ(gist(job), "deadlock 0-1 suspected") << words;
    EXPECT_EQ(lacks(job, {words}), "");
  }
}

TEST(Doubts, MiscountedMessagesAreNoneWhileNobodyWaitsForOne) {
  Sketch job = all_in(barrier());
  job.in({1}, bcast(0));
  job.mpi(0).overflows = {"channels"};
  EXPECT_EQ(gist(job), "collective-mismatch 1 confirmed");
  job.mpi(0).overflows.emplace_back("objects");
  EXPECT_EQ(gist(job), "collective-mismatch 1 suspected");
}

TEST(Doubts, ThreadsThatCannotCallMpiAreNone) {
  Sketch job = crossed_receives();
  job.mpi(0).level = ThreadLevel::funneled;
  job[0].threads.push_back({.id = 101, .activity = Activity::timed});
  job[0].io_quiet = 0s;
  job.mpi(1).level = ThreadLevel::multiple;
  job.mpi(1).init_threads = {101};
  job[1].threads.push_back({.id = 101, .activity = Activity::timed});
  job[1].threads.push_back({.id = 102, .activity = Activity::futex});
  EXPECT_EQ(gist(job), "deadlock 0-1 confirmed");
  job[1].threads.back().shared_futex = true;
  EXPECT_EQ(gist(job), "deadlock 0-1 suspected");
}

TEST(UnmatchedMessage, PointsOutAnotherTag) {
  Sketch job(2);
  job.did(0, send(1, 0));
  job.in({0}, barrier());
  job.in({1}, recv(0, 100));
  EXPECT_EQ(gist(job), "unmatched-message 0-1 confirmed");
  EXPECT_EQ(lacks(job, {"Rank 1 waits for tag 100 from rank 0; rank 0 sent it tag 0"}), "");
  job.did(0, send(1, 100));
  EXPECT_EQ(gist(job), "stuck-in-mpi 1 confirmed");
}

TEST(UnmatchedMessage, PointsOutAnotherCommunicatorOrPeer) {
  Sketch job(3);
  job.make({.id = 7, .parent = world_object, .made_by = "MPI_Comm_dup"}, {0, 1, 2});
  job.in({0, 2}, barrier());
  job.in({1}, recv(0, 4));
  job.did(0, send(2, 4));
  EXPECT_EQ(lacks(job, {"sent that tag to rank 2"}), "");
  job.did(0, send(1, 4, 7));
  EXPECT_EQ(lacks(job, {"sent it tag 4 on #1"}), "");
}

TEST(UnmatchedMessage, AWildcardBlamesTheMinorityThatNeverSent) {
  Sketch job(4);
  for (const Rank worker : {1, 3}) {
    job.did(worker, send(0, 9));
    job.did(0, recv(worker, 9));
  }
  job.in({0}, recv(any, 9));
  job.in({1, 2, 3}, barrier());
  EXPECT_EQ(gist(job), "unmatched-message 0,2 confirmed");
  EXPECT_EQ(lacks(job, {"MPI_ANY_SOURCE", "Only rank 2 never sent"}), "");
  job.in({1, 2, 3}, finalize);
  EXPECT_EQ(gist(job), "early-exit 2 confirmed");
}

TEST(UnmatchedMessage, MatchedAndBufferedRequestsOfAWaitallAreNoEdges) {
  Sketch job(4);
  job.did(3, send(2, 2));
  job.waits(2, Pattern::all_of,
            {as("MPI_Irecv", recv(3, 2)), as("MPI_Isend", send(0, 1, world_object, 8)),
             as("MPI_Irecv", recv(1, 1))});
  job.in({0, 1, 3}, barrier());
  EXPECT_EQ(gist(job), "unmatched-message 1-2 confirmed");
  EXPECT_EQ(job.finding().parties[1].doing, "MPI_Waitall for MPI_Irecv(source=1, tag=1) on MPI_COMM_WORLD");
}

TEST(Mismatch, BlamesTheMinorityAndShowsWhereTheCallsPart) {
  Sketch job(4);
  for (Rank rank = 0; rank < 4; ++rank) job.did(rank, collective("MPI_Allreduce", 7));
  job.in({0, 2, 3}, collective("MPI_Allreduce", 8));
  job.in({1}, barrier(8));
  EXPECT_EQ(gist(job), "collective-mismatch 1 confirmed");
  EXPECT_EQ(lacks(job, {"Rank 1: MPI_Allreduce (7), then MPI_Barrier, number 8"}), "");
  job.in({0}, barrier(8));
  EXPECT_EQ(gist(job), "collective-mismatch 0-3 confirmed");
}

TEST(Mismatch, ComparesRootsAndSizesAlsoOfARankThatHasGoneOn) {
  Sketch job = all_in(bcast(0, 6));
  job.in({0}, bcast(1, 6));
  EXPECT_EQ(gist(job), "collective-mismatch 0 confirmed");
  EXPECT_EQ(lacks(job, {"root 1", "root 0"}), "");
  job.did(0, bcast(0, 6, 0));
  job.in({0}, finalize);
  EXPECT_EQ(gist(job), "collective-mismatch 0 confirmed");
  EXPECT_EQ(lacks(job, {"0 bytes", "count=100"}), "");
  job.mpi(0).recent = {bcast(0, 6)};
  EXPECT_EQ(gist(job), "stuck-in-mpi 1-3 confirmed");
}

TEST(Mismatch, CountsThatDoNotBalance) {
  Operation exchange = collective("MPI_Alltoallv");
  exchange.balance = 0;
  Sketch job = all_in(exchange);
  EXPECT_EQ(gist(job), "stuck-in-mpi 0-3 confirmed");
  job.mpi(2).calls[0].operation.balance = 5;
  EXPECT_EQ(gist(job), "collective-mismatch 0-3 confirmed");
}

TEST(Mismatch, YieldsToAMemberThatHasYetToCome) {
  Sketch job = all_wait_for_rank_2();
  job.in({0}, bcast(1));
  EXPECT_EQ(gist(job), "straggler 2 suspected");
  EXPECT_EQ(lacks(job, {"rank 0 called MPI_Bcast"}), "");

  Sketch apart(4);
  apart.make({.id = 7, .parent = world_object, .made_by = "MPI_Comm_split"}, {0, 1});
  apart.in({0}, barrier(1, 7));
  apart.in({1}, bcast(0, 1, 1, 7));
  apart.in({3}, barrier());
  EXPECT_EQ(gist(apart), "collective-mismatch 0-1 suspected");
}

TEST(Mismatch, ANonblockingCollectiveTakesPart) {
  Sketch job(4);
  for (Rank rank = 0; rank < 3; ++rank) job.waits(rank, Pattern::all_of, {collective("MPI_Iallreduce", 11)});
  job.in({3}, bcast(0, 11));
  EXPECT_EQ(gist(job), "collective-mismatch 3 confirmed");
}

TEST(Mismatch, AFileAgainstItsCommunicator) {
  Sketch job(4);
  job.make({.id = 5,
            .kind = ObjectKind::file,
            .parent = world_object,
            .made_by = "MPI_File_open",
            .name = "field.dat"},
           {0, 1, 2, 3});
  job.in({0, 1, 2}, collective("MPI_File_write_at_all", 1, 5));
  EXPECT_EQ(gist(job), "straggler 3 suspected");
  job.in({3}, barrier());
  EXPECT_EQ(gist(job), "collective-mismatch 3 confirmed");
  EXPECT_EQ(lacks(job, {"file field.dat"}), "");
}

TEST(EarlyExit, IsThoseWhoLeftHoweverMany) {
  Sketch job(4);
  job.in({0}, finalize);
  job.in({1, 2, 3}, bcast(0));
  EXPECT_EQ(gist(job), "early-exit 0 confirmed");
  Sketch extra(4);
  extra.in({0, 1, 2}, finalize);
  extra.in({3}, barrier());
  EXPECT_EQ(gist(extra), "early-exit 0-2 confirmed");
  EXPECT_NE(extra.finding().user_advice.find("why rank 3 made a call"), std::string::npos);
}

TEST(EarlyExit, IsNotHiddenByFreeingTheCommunicatorFirst) {
  Sketch job(3);
  job.make({.id = 7, .parent = world_object, .made_by = "MPI_Comm_dup"}, {0, 1, 2});
  job.in({1, 2}, barrier(1, 7));
  job.did(0, collective("MPI_Comm_free", 1, 7));
  job.in({0}, barrier());
  EXPECT_EQ(gist(job), "collective-mismatch 0 confirmed");
  job.in({0}, finalize);
  EXPECT_EQ(gist(job), "early-exit 0 confirmed");
}

TEST(EarlyExit, IsNotARankThatHasFinishedBeforeTheOthers) {
  Sketch job(3);
  job.in({0}, recv(any, 1));
  job.in({1}, finalize);
  EXPECT_EQ(gist(job), "straggler 2 suspected");
}

TEST(StuckInMpi, BlamesTheRankFurthestBehind) {
  Sketch job(4);
  for (Rank rank = 0; rank < 3; ++rank) job.did(rank, bcast(0, 25));
  job.in({0, 1, 2}, bcast(3, 26));
  job.in({3}, bcast(0, 25));
  EXPECT_EQ(gist(job), "stuck-in-mpi 3 confirmed");
  job.thread(3).samples = {
      job.stack({user("main"), probe_frame, mpi_frame, signal_frame, user("await_page")})};
  EXPECT_EQ(gist(job), "stuck-in-mpi 3 suspected");
  EXPECT_EQ(lacks(job, {"number 25", "number 26", "await_page"}), "");
}

TEST(StuckInMpi, StaysSuspectedWhileAnythingCouldExplainIt) {
  const std::vector<std::function<void(Sketch&)>> changes{
      [](Sketch& job) { job[1].traffic = Traffic::moving; },
      [](Sketch& job) { job[1].traffic = Traffic::unknown; },
      [](Sketch& job) { job[1].has_gpu = true; },
      [](Sketch& job) { job.thread(1).samples.clear(); },
      [](Sketch& job) { job.in({0, 1, 2, 3}, finalize); },
      [](Sketch& job) { job.in({0, 1, 2, 3}, collective("MPI_Gatherv")); },
  };
  EXPECT_EQ(gist(all_in(barrier())), "stuck-in-mpi 0-3 confirmed");
  for (const auto& change : changes) {
    Sketch job = all_in(barrier());
    change(job);
    EXPECT_EQ(gist(job), "stuck-in-mpi 0-3 suspected");
  }
}

TEST(StuckInMpi, LostPacketsSpeakForThemselves) {
  Sketch job = all_in(collective("MPI_Gatherv"));
  job[0].retransmissions = 9;
  job[0].failing_peers = {"10.0.0.2"};
  job.snapshot.nodes = {{.node = "n1", .ports = {{.name = "mlx5_0/1", .state = "DOWN"}}}};
  EXPECT_EQ(gist(job), "stuck-in-mpi 0-3 confirmed");
  EXPECT_EQ(lacks(job, {"from n1 to 10.0.0.2", "mlx5_0/1 of n1 is DOWN"}), "");
}

TEST(StuckInMpi, IsNotATransferWhoseSenderComputes) {
  Sketch job(2);
  job.did(0, as("MPI_Isend", send(1, 1)));
  job.in({1}, recv(0, 1));
  EXPECT_EQ(gist(job), "straggler 0 suspected");
}

TEST(StuckInMpi, InACallbackPointsAtTheProgramAndNotAtTheNode) {
  Sketch job = all_in(barrier());
  EXPECT_NE(job.finding().admin_advice, "");
  job.thread(1).samples = {job.stack({user("main"), probe_frame, user("sum")})};
  EXPECT_EQ(gist(job), "stuck-in-mpi 1 suspected");
  EXPECT_EQ(lacks(job, {"the program's own code runs in sum"}), "");
  EXPECT_EQ(job.finding().admin_advice, "");
}

TEST(StuckInMpi, GivesASlowStartLonger) {
  Sketch job = all_in({.call = "MPI_Init", .pattern = Pattern::init});
  EXPECT_EQ(gist(job), "none");
  job[0].mpi_quiet = 2 * timeout;
  EXPECT_EQ(gist(job), "stuck-in-mpi 0-3 suspected");
}

TEST(StuckInMpi, IsNotCollectiveIoThatAdvances) {
  Sketch job = all_in(collective("MPI_File_write_all"));
  EXPECT_EQ(gist(job), "stuck-in-mpi 0-3 suspected");
  job[0].io_quiet = 1s;
  EXPECT_EQ(gist(job), "none");
}

TEST(StuckInMpi, IsNotACallThatHasJustBegunAfterALongComputation) {
  Sketch job = all_in(barrier());
  job.thread(2).samples.insert(job.thread(2).samples.begin(), job.stack({user("main"), user("work")}));
  EXPECT_EQ(gist(job), "none");
}

TEST(Frozen, NeedsARankThatWaits) {
  Sketch job = all_wait_for_rank_2();
  job.sleeps(2, Activity::stopped);
  EXPECT_EQ(gist(job), "frozen 2 confirmed");
  EXPECT_EQ(job.finding().culprit_nodes, std::vector<std::string>{"n2"});
  job.sleeps(2, Activity::debugged);
  EXPECT_EQ(gist(job), "frozen 2 suspected");
  for (Rank rank = 0; rank < 4; ++rank) job.sleeps(rank, Activity::stopped);
  EXPECT_EQ(gist(job), "none");
}

TEST(Straggler, IsExcusedByItsOwnOrItsChildrensWriting) {
  Sketch job = all_wait_for_rank_2();
  job[0].io_quiet = 0s;
  EXPECT_EQ(gist(job), "straggler 2 suspected");
  EXPECT_EQ(lacks(job, {"Rank 2 computes in work at app.c:8", "endless loop"}), "");
  job.snapshot.processes.push_back({.rank = 2, .principal = false, .io_quiet = 1s});
  EXPECT_EQ(gist(job), "none");
}

TEST(Straggler, ThatStillCommunicatesIsGivenLonger) {
  Sketch job = all_wait_for_rank_2();
  job[2].mpi_quiet = 0s;
  EXPECT_EQ(gist(job), "none");
  job[0].mpi_quiet = 2 * timeout;
  EXPECT_EQ(gist(job), "straggler 2 suspected");
}

TEST(Straggler, IsShownWhereItsWorkingThreadIs) {
  Sketch job = all_wait_for_rank_2();
  job.thread(2).activity = Activity::futex;
  job[2].threads.push_back(
      {.id = 101, .activity = Activity::running, .samples = {job.stack({user("relax", 31)})}});
  EXPECT_EQ(lacks(job, {"Rank 2 computes in relax at app.c:31"}), "");
}

TEST(Straggler, IsNotHiddenByItsListenerThread) {
  Sketch job = all_wait_for_rank_2();
  job.mpi(2).level = ThreadLevel::multiple;
  job.mpi(2).calls = {{.thread = 101, .operation = recv(any, 99)}};
  job[2].threads.push_back({.id = 101, .activity = Activity::running});
  job.thread(2).activity = Activity::timed;
  EXPECT_EQ(gist(job), "straggler 2 suspected");
  EXPECT_EQ(lacks(job, {"Rank 2 sleeps on a timer in work"}), "");
  job.thread(2).activity = Activity::futex;
  EXPECT_EQ(gist(job), "unmatched-message 2 confirmed");
  job.thread(2).awaited_thread = main_tid;
  EXPECT_EQ(gist(job), "straggler 2 suspected");
  EXPECT_EQ(lacks(job, {"a lock that it holds itself"}), "");
}

TEST(Straggler, ThatCannotBeSeenLeavesNobodyBlamed) {
  Sketch job = all_wait_for_rank_2();
  job.snapshot.processes.erase(job.snapshot.processes.begin() + 2);
  EXPECT_EQ(gist(job), "straggler nobody suspected");
  EXPECT_EQ(lacks(job, {"cannot see rank 2"}), "");
}

TEST(IoBlocked, NamesTheFileItsMountAndTheLocksHolder) {
  Sketch job = all_wait_for_rank_2();
  job.sleeps(2, Activity::io);
  job.thread(2).system_call = "flock";
  job.thread(2).file = {
      .descriptor = 7, .path = "/s/db", .mount = "/s (nfs4)", .lock_holder = "pid 991 (rsync)"};
  EXPECT_EQ(gist(job), "io-blocked 2 suspected");
  EXPECT_EQ(lacks(job, {"in flock on /s/db, locked by pid 991 (rsync)", "/s (nfs4)"}), "");
  job.thread(2).file->lock_holder_pid = job[0].pid = job[3].pid = 991;
  EXPECT_EQ(lacks(job, {"Rank 3 holds the lock."}), "");
  job.thread(2).file = {.descriptor = 0, .path = "pipe:[5]"};
  EXPECT_EQ(lacks(job, {"standard input"}), "");
  job[2].io_quiet = 1s;
  EXPECT_EQ(gist(job), "none");
}

TEST(ThreadDeadlock, IsConfirmedOnlyByACycleOfOwners) {
  Sketch job = all_wait_for_rank_2();
  job.sleeps(2, Activity::futex);
  job.thread(2).awaited_thread = 101;
  job[2].threads.push_back({.id = 101, .activity = Activity::futex});
  EXPECT_EQ(gist(job), "thread-deadlock 2 suspected");
  job[2].threads[1].awaited_thread = main_tid;
  EXPECT_EQ(gist(job), "thread-deadlock 2 confirmed");
  EXPECT_EQ(lacks(job, {"Thread 100 of rank 2 waits for thread 101 in work"}), "");
  job[2].threads[1].shared_futex = true;
  EXPECT_EQ(gist(job), "straggler 2 suspected");
}

TEST(Startup, BlamesTheRankThatHasNotReachedInit) {
  Sketch job(4);
  job.in({0, 1, 3}, {.call = "MPI_Init", .pattern = Pattern::init});
  job[2].mpi.reset();
  job.sleeps(2, Activity::endless);
  EXPECT_EQ(gist(job), "startup 2 suspected");
  job[2].io_quiet = 1s;
  EXPECT_EQ(gist(job), "none");
}

TEST(Idle, NeedsEveryProcessAsleepWithNoEndInSight) {
  Sketch job(2);
  job[0].mpi.reset();
  job[1].mpi.reset();
  job.sleeps(0, Activity::futex);
  EXPECT_EQ(gist(job), "none");
  job.sleeps(1, Activity::timed);
  job.thread(1).sleep_length = 1s;
  EXPECT_EQ(gist(job), "idle 0-1 suspected");
  job.thread(1).sleep_length = 1h;
  EXPECT_EQ(gist(job), "none");
  job.thread(1).sleep_length = std::chrono::years(1000);
  EXPECT_EQ(gist(job), "idle 0-1 suspected");
}

TEST(Silent, AppliesOnlyWhenNothingElseDoes) {
  Sketch job(2);
  EXPECT_EQ(gist(job), "none");
  job.snapshot.silent_for = 6s;
  EXPECT_EQ(gist(job), "silent nobody suspected");
  job.in({0}, barrier());
  EXPECT_EQ(gist(job), "straggler 1 suspected");
}

TEST(NodeLost, WaitsForTheSurvivorsOrForSlurm) {
  Sketch job(4);
  job.snapshot.processes.resize(2);
  job.snapshot.lost = {{.node = "n2", .ranks = {2, 3}}};
  job.snapshot.lost_patience = 4s;
  job.in({0, 1}, barrier());
  job[0].mpi_quiet = job[1].mpi_quiet = 1s;
  EXPECT_EQ(gist(job), "none");
  job[0].mpi_quiet = job[1].mpi_quiet = 4s;
  EXPECT_EQ(gist(job), "node-lost 2-3 confirmed");
  EXPECT_EQ(job.finding().culprit_nodes, std::vector<std::string>{"n2"});
  job.snapshot.processes.clear();
  EXPECT_EQ(gist(job), "none");
  job.snapshot.lost[0].down = true;
  EXPECT_EQ(gist(job), "node-lost 2-3 confirmed");
}

TEST(NoProbe, TheStacksOfAStaticMpiShowTheOddRank) {
  Sketch job(4);
  const std::vector<Frame> in_bcast{user("main"), user("PMPI_Bcast"), user("MPIR_Bcast"),
                                    user("progress_test")};
  std::vector<Frame> in_handler = in_bcast;
  in_handler.insert(in_handler.end(), {signal_frame, user("await_page")});
  for (Rank rank = 0; rank < 4; ++rank) {
    job[rank].mpi.reset();
    job.thread(rank).samples = {job.stack(in_bcast)};
  }
  EXPECT_EQ(gist(job), "stuck-in-mpi nobody suspected");
  job.thread(3).samples = {job.stack(in_handler)};
  EXPECT_EQ(gist(job), "stuck-in-mpi 3 suspected");
  EXPECT_EQ(lacks(job, {"await_page", "MPI_Bcast", "no probe"}), "");
  job.thread(3).samples = {job.stack({user("main"), user("work")})};
  EXPECT_EQ(gist(job), "straggler 3 suspected");
}

TEST(Frames, NameTheCallInEveryBinding) {
  for (const char* function : {"PMPI_Bcast", "pmpi_bcast_", "mpi_bcast_f08ts_", "ompi_bcast_f"}) {
    EXPECT_EQ(mpi_call_in({{user("main"), {.function = function, .module = "/lib/libmpi.so.40"}}}),
              "MPI_Bcast");
  }
  EXPECT_EQ(mpi_call_in({{user("main"), user("work")}}), "");
  const Frame transport{.function = "poll_cq", .module = "/lib/libvendor.so"};
  EXPECT_EQ(where_in({{user("main", 3), probe_frame, mpi_frame, transport}}), "main at app.c:3");
}

TEST(Signature, FollowsTheFaultAndNotTheJob) {
  const std::string signature = crossed_receives(2).finding().signature;
  EXPECT_EQ(signature.size(), 8);
  Sketch bigger = crossed_receives(16);
  bigger[0].node = "gpu7";
  bigger[0].executable = "/elsewhere/app.mpich";
  EXPECT_EQ(bigger.finding().signature, signature);
  bigger.thread(0).samples = {bigger.stack({user("main"), user("pivot"), probe_frame})};
  EXPECT_NE(bigger.finding().signature, signature);
}

TEST(Signature, IgnoresWhereAStragglerHappensToBe) {
  Sketch job = all_wait_for_rank_2();
  const std::string signature = job.finding().signature;
  job.thread(2).samples = {job.stack({user("main"), user("solve"), user("norm")})};
  EXPECT_EQ(job.finding().signature, signature);
}

}  // namespace
}  // namespace hangsight::sketch
