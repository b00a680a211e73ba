// The probe inside real programs, on Open MPI and MPICH, seen through PageView.
#include <fmt/core.h>
#include <fnmatch.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "core/text.h"
#include "hangsight/abi/calls.h"
#include "hangsight/abi/handover.h"
#include "os/command.h"
#include "os/files.h"
#include "probe/mpi_run.h"

namespace hangsight {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using testing::UnorderedElementsAre;
using Words = std::vector<std::string>;

// "MPI_Bcast number 1 root 0 96 bytes", so that a test can state a whole operation in one line.
std::string text_of(const Operation& operation) {
  const auto either = [](std::optional<std::int32_t> value) {
    return value ? std::to_string(*value) : "any";
  };
  std::string text = operation.call;
  if (operation.to) text += fmt::format(" to {}/{}", either(operation.to->peer), either(operation.to->tag));
  if (operation.from)
    text += fmt::format(" from {}/{}", either(operation.from->peer), either(operation.from->tag));
  if (operation.number != 0) text += fmt::format(" number {}", operation.number);
  if (operation.root) text += fmt::format(" root {}", *operation.root);
  if (operation.bytes) text += fmt::format(" {} bytes", *operation.bytes);
  for (const Rank member : operation.group) text += fmt::format(" with {}", member);
  return text;
}

Words texts_of(const std::vector<Operation>& operations) {
  Words texts;
  for (const Operation& operation : operations) texts.push_back(text_of(operation));
  return texts;
}

Membership object_named(const MpiState& state, std::string_view name) {
  for (const Membership& object : state.objects) {
    if (object.name.ends_with(name)) return object;
  }
  ADD_FAILURE() << "no object named " << name;
  return {};
}

bool in_executable(const Remains& remains, std::uint64_t address) {
  return std::any_of(remains.modules.begin(), remains.modules.end(), [&](const LoadedModule& module) {
    return module.path == remains.executable && address >= module.start && address < module.end;
  });
}

bool reaches_executable(const Remains& remains, std::optional<StackId> stack) {
  const auto& returns = remains.stacks.at(stack.value()).returns;
  return std::any_of(returns.begin(), returns.end(),
                     [&](auto address) { return in_executable(remains, address); });
}

class Probe : public testing::TestWithParam<std::string> {
 protected:
  static std::string program(const std::string& name) { return test_program(name + "." + GetParam()); }

  // One rank needs no launcher, which would stand between the test and the rank's own exit status.
  static Words command(const std::string& name, const std::string& scenario, int ranks = 1) {
    if (ranks == 1) return {program(name), scenario};
    return {"mpirun." + GetParam(), "-n", std::to_string(ranks), program(name), scenario};
  }

  static std::vector<MpiState> finished(const std::string& scenario, int ranks) {
    MpiRun run(command("finishes", scenario, ranks));
    EXPECT_EQ(run.finish(), 0) << run.errors();
    std::vector<MpiState> states;
    states.reserve(ranks);
    for (int rank = 0; rank < ranks; ++rank) states.push_back(run.state(rank));
    return states;
  }

  // Runs a scenario with and without the probe, which must end alike.
  static PageContents failed(const std::string& scenario, const std::string& message = "") {
    MpiRun bare(command("fails", scenario), {"LD_PRELOAD"});
    MpiRun run(command("fails", scenario));
    EXPECT_EQ(run.finish(), bare.finish());
    EXPECT_EQ(run.errors().find(message) != std::string::npos,
              bare.errors().find(message) != std::string::npos);
    PageContents contents = run.pages().at(0).read(1024);
    const MpiState& state = contents.state;
    EXPECT_EQ(run.pages().at(0).pulse().failing,
              state.fatal_signal || (state.error && !state.error->survived));
    return contents;
  }

  static void expect_two_barriers(const Words& command, const std::string& output,
                                  const Words& environment = {}) {
    MpiRun run(command, environment);
    EXPECT_EQ(run.finish(), 0) << command[0] << run.errors();
    EXPECT_EQ(run.output(), output) << command[0];
    EXPECT_THAT(texts_of(run.state().recent),
                ElementsAre("MPI_Init", "MPI_Barrier number 1", "MPI_Barrier number 2", "MPI_Finalize"))
        << command[0];
  }
};

INSTANTIATE_TEST_SUITE_P(, Probe, testing::Values("openmpi", "mpich"),
                         [](const auto& mpi) { return mpi.param; });

TEST_P(Probe, DescribesTheProcess) {
  MpiRun run(command("plain", "", 2), {"SLURM_STEP_ID=4"});
  ASSERT_EQ(run.finish(), 0) << run.errors();
  const PageView& page = run.pages().at(1);
  EXPECT_THAT(page.origin().executable, testing::EndsWith("plain." + GetParam()));
  EXPECT_THAT(page.origin().library, testing::MatchesRegex("(Open MPI|MPICH) [0-9.]+"));
  EXPECT_EQ(page.origin().step, "4");
  EXPECT_EQ(page.pulse().rank, 1);
  EXPECT_EQ(page.pulse().size, 2);
  EXPECT_EQ(page.pulse().phase, Phase::finalized);
  EXPECT_EQ(page.pulse().progress, 4);
  EXPECT_TRUE(page.pulse().called_exit);
  EXPECT_EQ(run.state(1).main_thread, page.origin().pid);
  EXPECT_THAT(run.state(1).init_threads, testing::Not(Contains(page.origin().pid)));
}

TEST_P(Probe, CountsMessagesHoweverTheyAreSentAndReceived) {
  const auto states = finished("messages", 2);
  std::vector<Channel> sent;
  std::vector<Channel> received;
  for (std::int32_t tag = 1; tag <= 7; ++tag) {
    sent.push_back({.on = world_object, .peer = 1, .tag = tag, .sent = static_cast<std::uint64_t>(tag)});
    received.push_back(
        {.on = world_object, .peer = 0, .tag = tag, .received = static_cast<std::uint64_t>(tag)});
  }
  EXPECT_EQ(states[0].channels, sent);
  EXPECT_EQ(states[1].channels, received);
  for (const MpiState& state : states) {
    EXPECT_THAT(state.pending, IsEmpty());
    EXPECT_THAT(state.overflows, IsEmpty());
  }
}

TEST_P(Probe, CountsWildcardsInAWaitTooLargeForThePage) {
  const auto states = finished("many_requests", 2);
  EXPECT_THAT(states[1].channels, UnorderedElementsAre(Channel{world_object, 0, 0, 0, 1500},
                                                       Channel{world_object, 0, 1, 0, 1500}));
  EXPECT_THAT(states[0].pending, IsEmpty());
}

TEST_P(Probe, RepeatedCallsAreCountedOnTheObjectsThatTheirHandlesNowName) {
  const auto states = finished("repeats", 2);
  const ObjectId last = object_named(states[0], "last").id;
  EXPECT_THAT(states[0].channels,
              UnorderedElementsAre(Channel{last, 1, 1, 5, 0}, Channel{world_object, 1, 0, 300, 0},
                                   Channel{world_object, 1, 1, 300, 0}));
  EXPECT_THAT(states[1].channels,
              UnorderedElementsAre(Channel{last, 0, 1, 0, 5}, Channel{world_object, 0, 0, 0, 300},
                                   Channel{world_object, 0, 1, 0, 300}));
  for (const MpiState& state : states) {
    EXPECT_EQ(object_named(state, "last").collectives, 5);
    EXPECT_THAT(state.pending, IsEmpty());
    EXPECT_THAT(texts_of(state.recent), testing::IsSupersetOf({"MPI_Bcast number 5 root 0 16 bytes",
                                                               "MPI_Bcast number 7 root 0 24 bytes"}));
  }
}

TEST_P(Probe, CountsUnderThreadMultiple) {
  const MpiState state = finished("threads", 1)[0];
  EXPECT_EQ(state.level, ThreadLevel::multiple);
  ASSERT_EQ(state.channels.size(), 4);
  for (const Channel& channel : state.channels)
    EXPECT_EQ(channel, (Channel{world_object, 0, channel.tag, 300, 300}));
  EXPECT_EQ(state.progress, 4 * 300 + 2);
  EXPECT_THAT(state.pending, IsEmpty());
}

TEST_P(Probe, MembersAgreeOnTheSizesOfCollectives) {
  for (const MpiState& state : finished("collectives", 2)) {
    EXPECT_THAT(texts_of(state.recent),
                ElementsAre("MPI_Init_thread", "MPI_Bcast number 1 root 1 96 bytes",
                            "MPI_Iallreduce number 2 16 bytes", "MPI_Gather number 3 root 0 24 bytes",
                            "MPI_Wait", "MPI_Finalize"));
  }
}

TEST_P(Probe, UnevenCountsBalanceOnlyIfTheyAgree) {
  std::array<std::uint64_t, 7> sums{};
  for (const MpiState& state : finished("uneven_counts", 3)) {
    for (const Operation& call : state.recent) {
      if (call.number != 0) sums.at(call.number - 1) += call.balance.value();
    }
  }
  EXPECT_THAT(sums, ElementsAre(0, 0, 0, 0, 0, 0, testing::Ne(0)));
}

TEST_P(Probe, MembersAgreeOnIdentityAndLineage) {
  const auto states = finished("communicators", 4);
  const auto id = [&](int rank, const char* name) { return object_named(states[rank], name).id; };
  for (int rank = 0; rank < 4; ++rank) {
    for (const char* name : {"copy", "bridge", "merged", "ring", "late"})
      EXPECT_EQ(id(rank, name), id(0, name)) << name;
    EXPECT_EQ(id(rank, "half"), id(rank % 2, "half"));
    EXPECT_EQ(object_named(states[rank], "half").parent, id(0, "copy"));
    EXPECT_EQ(object_named(states[rank], "half").rank, rank / 2);
    EXPECT_TRUE(object_named(states[rank], "copy").freed);
    EXPECT_EQ(object_named(states[rank], "bridge").side, rank % 2);
    EXPECT_EQ(object_named(states[rank], "bridge").remote_size, 2);
    EXPECT_EQ(object_named(states[rank], "late").made_by, "MPI_Comm_idup");
    EXPECT_EQ(object_named(states[rank], "late").collectives, 1);
    EXPECT_EQ(object_named(states[rank], "MPI_COMM_WORLD").collectives, 2);
  }
  EXPECT_NE(id(0, "half"), id(1, "half"));
  EXPECT_NE(id(0, "MPI_COMM_SELF"), id(1, "MPI_COMM_SELF"));
  EXPECT_EQ(id(0, "low"), id(2, "low"));
  EXPECT_THAT(texts_of(states[0].recent), Contains("MPI_Comm_create_group with 0 with 1 with 2"));
  EXPECT_EQ(states[0].ledger.live(), 7);
  EXPECT_EQ(states[3].ledger.live(), 5);
  EXPECT_EQ(states[3].ledger.nulls, 1);
}

TEST_P(Probe, ChurnOfCommunicatorsFillsNothing) {
  const MpiState state = finished("churn", 1)[0];
  EXPECT_THAT(state.overflows, IsEmpty());
  EXPECT_LT(state.objects.size(), 100);
  EXPECT_EQ(state.ledger.peak, 1);
  ASSERT_EQ(state.ledger.sites.size(), 1);
  EXPECT_EQ(state.ledger.sites[0].freed, 6000);
}

TEST_P(Probe, SaysWhenChannelsAreNoLongerExact) {
  EXPECT_THAT(finished("new_tags", 1)[0].overflows, ElementsAre("channels"));
}

TEST_P(Probe, SendsThatAreNeverWaitedForFillNothing) {
  EXPECT_THAT(finished("forgotten_sends", 1)[0].overflows, IsEmpty());
}

TEST_P(Probe, HoldsTwoThousandCommunicators) {
  const MpiState state = finished("hoard", 1)[0];
  EXPECT_THAT(state.overflows, IsEmpty());
  EXPECT_EQ(state.objects.size(), 2002);
}

TEST_P(Probe, WindowsAndFilesHaveNumbersOfTheirOwn) {
  const auto states = finished("windows_and_files", 2);
  EXPECT_THAT(texts_of(states[0].recent),
              ElementsAre("MPI_Init_thread", "MPI_Win_allocate number 1", "MPI_Win_fence number 1",
                          "MPI_Put to 1/any 4 bytes", "MPI_Win_fence number 2", "MPI_Win_post with 1",
                          "MPI_Win_start with 1", "MPI_Win_complete with 1", "MPI_Win_wait with 1",
                          "MPI_Win_free number 3", "MPI_File_open number 2", "MPI_File_write_at_all number 1",
                          "MPI_File_close number 2", "MPI_Finalize"));
  const Membership file = object_named(states[1], "/field.dat");
  EXPECT_EQ(file.kind, ObjectKind::file);
  EXPECT_EQ(file.parent, world_object);
  EXPECT_EQ(file.id, object_named(states[0], "/field.dat").id);
  EXPECT_EQ(states[0].ledger.created + states[0].ledger.unknown_frees, 0);
}

TEST_P(Probe, FollowsCallsFromCallbacks) {
  const MpiState state = finished("callback", 1)[0];
  EXPECT_THAT(
      texts_of(state.recent),
      ElementsAre("MPI_Init_thread", "MPI_Comm_dup number 1", "MPI_Comm_dup number 2", "MPI_Barrier number 1",
                  "MPI_Comm_free number 2", "MPI_Comm_free number 1", "MPI_Finalize"));
  EXPECT_EQ(state.ledger.live(), 0);
}

TEST(ProbeOnMpi4, PersistentCollectivesAreNumberedApart) {
  MpiRun run({test_program("finishes.mpich"), "mpi_4"});
  ASSERT_EQ(run.finish(), 0) << run.errors();
  const MpiState state = run.state();
  EXPECT_THAT(texts_of(state.recent), Contains("MPI_Bcast number 1 root 0 4 bytes"));
  EXPECT_EQ(object_named(state, "MPI_COMM_WORLD").collectives, 2);
  EXPECT_EQ(state.objects.back().made_by, "MPI_Barrier_init");
  EXPECT_EQ(state.objects.back().collectives, 3);
}

TEST(ProbeOnMpi4, FollowsASession) {
  MpiRun run({"mpirun.mpich", "-n", "2", test_program("finishes.mpich"), "session"});
  ASSERT_EQ(run.finish(), 0) << run.errors();
  EXPECT_EQ(run.pages().at(1).pulse().rank, 1);
  EXPECT_EQ(run.state(1).phase, Phase::finalized);
  EXPECT_EQ(object_named(run.state(0), "of the session").id, object_named(run.state(1), "of the session").id);
}

TEST_P(Probe, ShowsBlockingCallsAndWhatTheyWaitFor) {
  MpiRun run(command("hangs", "waits", 2));
  std::array<MpiState, 2> states;
  const auto is_in = [&](std::size_t rank, const char* call) {
    states.at(rank) = run.state(rank);
    return states.at(rank).calls.size() == 1 && states.at(rank).calls[0].operation.call == call;
  };
  ASSERT_TRUE(run.wait_until(2, [&] { return is_in(0, "MPI_Recv") && is_in(1, "MPI_Waitall"); }))
      << run.errors();
  const MpiState waiter = run.state(1);
  EXPECT_EQ(text_of(run.state(0).calls.at(0).operation), "MPI_Recv from any/77 40 bytes");
  EXPECT_EQ(waiter.calls.at(0).operation.pattern, Pattern::all_of);
  EXPECT_FALSE(waiter.calls.at(0).unknown_requests);
  EXPECT_THAT(texts_of(waiter.calls.at(0).requests),
              ElementsAre("MPI_Issend to 0/3 4 bytes", "MPI_Ibarrier number 1"));
  EXPECT_EQ(waiter.pending, waiter.calls.at(0).requests);
  EXPECT_EQ(waiter.level, ThreadLevel::funneled);
  EXPECT_TRUE(run.pages()[0].pulse().blocked);
}

TEST_P(Probe, PollingIsNoProgressAndFlushesNoHistory) {
  MpiRun run(command("hangs", "polls"));
  ASSERT_TRUE(run.wait_until(1, [&] { return run.pages()[0].pulse().polls > 100; })) << run.errors();
  const PagePulse before = run.pages()[0].pulse();
  ASSERT_TRUE(run.wait_until(1, [&] { return run.pages()[0].pulse().polls > before.polls + 5000; }));
  const MpiState state = run.state();
  EXPECT_EQ(state.progress, before.progress);
  EXPECT_FALSE(before.blocked);
  ASSERT_EQ(state.calls.size(), 1);
  EXPECT_TRUE(state.calls[0].polling);
  EXPECT_EQ(state.calls[0].operation.pattern, Pattern::any_of);
  EXPECT_THAT(texts_of(state.calls[0].requests),
              ElementsAre("MPI_Iprobe from 0/1", "MPI_Iprobe from 0/2", "MPI_Irecv from 0/3 4 bytes"));
  EXPECT_THAT(texts_of(state.recent), Contains("MPI_Barrier number 1"));
}

TEST_P(Probe, ShowsTheLocksThatAreHeld) {
  MpiRun run(command("hangs", "holds_lock", 2));
  const auto has_locked = [&] {
    const MpiState state = run.state();
    return !state.recent.empty() && state.recent.back().call == "MPI_Win_lock" && !state.locks.empty();
  };
  ASSERT_TRUE(run.wait_until(2, has_locked)) << run.errors();
  const MpiState state = run.state();
  EXPECT_THAT(texts_of(state.locks), ElementsAre("MPI_Win_lock to 0/any"));
  EXPECT_TRUE(state.locks.at(0).exclusive);
  EXPECT_THAT(run.state(1).locks, IsEmpty());
}

TEST_P(Probe, KeepsAFatalError) {
  const auto [state, remains] = failed("bad_rank", "nvalid rank");
  ASSERT_TRUE(state.error);
  EXPECT_EQ(text_of(state.error->operation), "MPI_Send to 42/6 4 bytes");
  EXPECT_EQ(state.error->error_class, "MPI_ERR_RANK");
  EXPECT_THAT(state.error->text, HasSubstr("nvalid rank"));
  EXPECT_FALSE(state.error->survived);
  EXPECT_TRUE(reaches_executable(remains, state.error->stack));
}

// MPICH ends a lone rank by exit(), which runs the handler that crashes.
TEST(ProbeOnMpich, ACrashOnTheWayOutDoesNotHideAFatalError) {
  MpiRun run({test_program("fails.mpich"), "crash_after_error"});
  const int status = run.finish();
  ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV) << run.errors();
  EXPECT_EQ(run.state().error.value().error_class, "MPI_ERR_RANK");
  EXPECT_FALSE(run.state().fatal_signal);
}

TEST_P(Probe, LeavesABadDatatypeForTheProgramsOwnCall) {
  const MpiError error = failed("bad_type", "Type_size").state.error.value();
  EXPECT_EQ(text_of(error.operation), "MPI_Bcast number 1 root 0");
  EXPECT_EQ(error.error_class, "MPI_ERR_TYPE");
}

TEST_P(Probe, NamesAFailingCallThatHasNoWrapper) {
  const MpiError error = failed("unwrapped").state.error.value();
  EXPECT_EQ(error.operation.call, "MPI_Comm_size");
  EXPECT_EQ(error.error_class, "MPI_ERR_COMM");
}

TEST_P(Probe, LedgerIsRightWhenCommunicatorsRunOut) {
  const auto [state, remains] = failed("leak");
  ASSERT_TRUE(state.error);
  EXPECT_EQ(state.error->operation.call, "MPI_Comm_dup");
  EXPECT_NEAR(static_cast<double>(state.ledger.live()), static_cast<double>(state.ledger.limit.value()), 4);
  ASSERT_EQ(state.ledger.sites.size(), 1);
  EXPECT_EQ(state.ledger.sites[0].created, state.ledger.live());
  EXPECT_TRUE(in_executable(remains, remains.stacks.at(state.ledger.sites[0].stack.value()).returns.at(0)));
}

TEST_P(Probe, AnErrorThatIsHandledLeavesTheCountsRight) {
  const MpiState state = failed("handled").state;
  ASSERT_TRUE(state.error);
  EXPECT_TRUE(state.error->survived);
  EXPECT_EQ(state.error->error_class, "MPI_ERR_RANK");
  EXPECT_THAT(state.channels, IsEmpty());
  EXPECT_THAT(texts_of(state.recent), Contains("MPI_Barrier number 1"));
}

TEST_P(Probe, ACallThatWasJumpedOutOfIsOver) {
  const MpiState state = failed("jumps").state;
  EXPECT_THAT(state.calls, IsEmpty());
  EXPECT_EQ(state.phase, Phase::finalized);
}

TEST_P(Probe, ShowsAnAbortAsItsCall) {
  const MpiState state = failed("aborts").state;
  EXPECT_EQ(state.calls.at(0).operation.pattern, Pattern::abort);
  EXPECT_FALSE(state.error);
}

TEST_P(Probe, FollowsEachFortranBindingAndItsBadHandle) {
  MpiRun run(command("bindings", ""));
  EXPECT_NE(run.finish(), 0);
  const MpiState state = run.state();
  EXPECT_THAT(texts_of(state.recent), ElementsAre("MPI_Init", "MPI_Barrier number 1", "MPI_Barrier number 2",
                                                  "MPI_Allreduce number 3 32 bytes"));
  ASSERT_TRUE(state.error);
  EXPECT_EQ(state.error->operation.call, "MPI_Allreduce");
  EXPECT_EQ(state.error->operation.on, unknown_object);
  EXPECT_EQ(state.error->error_class, "MPI_ERR_COMM");
}

TEST_P(Probe, SavesTheStackAtAFatalSignal) {
  const auto [state, remains] = failed("segfault", "Segmentation fault");
  ASSERT_TRUE(state.fatal_signal);
  EXPECT_EQ(state.fatal_signal->number, SIGSEGV);
  EXPECT_EQ(state.fatal_signal->address, 24);
  EXPECT_FALSE(state.fatal_signal->from_outside);
  const SavedStack& stack = remains.stacks.at(state.fatal_signal->stack.value());
  EXPECT_TRUE(in_executable(remains, stack.registers.back()));
  EXPECT_LE(stack.memory_start, stack.registers[7]);
  EXPECT_GT(stack.memory_start + stack.memory.size() * 8, stack.registers[7]);
}

TEST_P(Probe, SeesAbortAndStackOverflow) {
  EXPECT_EQ(failed("assertion").state.fatal_signal.value().number, SIGABRT);
  EXPECT_EQ(failed("overflow").state.fatal_signal.value().number, SIGSEGV);
}

TEST_P(Probe, SignalsThatTheProgramHandlesStayItsOwn) {
  EXPECT_FALSE(failed("pager").state.fatal_signal);
  EXPECT_FALSE(failed("later_handler").state.fatal_signal);
}

TEST_P(Probe, ChildrenLeaveThePageAlone) {
  const MpiState state = finished("children", 1)[0];
  EXPECT_FALSE(state.called_exit);
  EXPECT_THAT(texts_of(state.recent), ElementsAre("MPI_Init_thread", "MPI_Barrier number 1"));
}

TEST_P(Probe, SeesEachCallOnceHoweverTheProgramIsLinked) {
  expect_two_barriers({program("hardened")}, "done\n");
  expect_two_barriers({program("fixed_address")}, "done\n");
  expect_two_barriers({test_program("loader"), program("module")}, "done\n");
  expect_two_barriers({program("linked_tool")}, "tool\ntool\ndone\n");
  expect_two_barriers({program("plain")}, "tool\ntool\ndone\n",
                      {"LD_PRELOAD=" + probe_preload() + ":" + program("tool")});
}

TEST_P(Probe, RunsOnWithNoAgent) {
  MpiRun run({program("plain")}, {"HANGSIGHT_SOCKET=" + test_program("no.socket")});
  EXPECT_EQ(run.finish(), 0) << run.errors();
  EXPECT_EQ(run.output(), "done\n");
}

TEST_P(Probe, StandsAsideUnderTightLimits) {
  // Descriptors: too few to spare one. File size, in blocks: enough for MPI, but not for the page.
  for (const std::string limit : {"-n 32", "-f 32768"}) {
    const Words limited{"sh", "-c", "ulimit " + limit + " && exec \"$0\"", program("plain")};
    MpiRun bare(limited, {"LD_PRELOAD"});
    MpiRun run(limited);
    EXPECT_EQ(run.finish(), bare.finish()) << limit;
    EXPECT_EQ(run.output(), bare.output()) << limit;
    EXPECT_THAT(run.pages(), IsEmpty()) << limit;
  }
}

// Sanitizers of this age cannot start under some of the layouts that address randomisation gives.
Words unrandomised(const std::string& program) { return {"setarch", "-R", test_program(program)}; }

TEST(ProbeWithSanitizers, AddressSanitizerStartsAndIsWatched) {
  if (!output_of({{"setarch", "-R", "true"}}))
    GTEST_SKIP() << "address randomisation cannot be turned off here";
  MpiRun run(unrandomised("address_sanitized.mpich"), {"ASAN_OPTIONS=detect_leaks=0"});
  EXPECT_EQ(run.finish(), 0) << run.errors();
  EXPECT_EQ(object_named(run.state(), "MPI_COMM_WORLD").collectives, 2);
}

TEST(ProbeWithSanitizers, ThreadSanitizerStarts) {
  if (!output_of({{"setarch", "-R", "true"}}))
    GTEST_SKIP() << "address randomisation cannot be turned off here";
  MpiRun run(unrandomised("thread_sanitized"));
  EXPECT_EQ(run.finish(), 0) << run.errors();
  EXPECT_THAT(run.output(), HasSubstr("no MPI"));
}

TEST(ProbeWithoutMpi, LeavesNoTrace) {
  for (const char* name : {"without_mpi", "static"}) {
    MpiRun run({test_program(name)});
    EXPECT_EQ(run.finish(), 0) << name;
    EXPECT_EQ(run.output() + run.errors(), "errno 0, no MPI\n") << name;
    EXPECT_THAT(run.pages(), IsEmpty()) << name;
  }
}

TEST(ProbeWithoutMpi, NamingATracerLeavesNoTrace) {
  for (const std::string& tracer : Words{std::to_string(getpid()), "", "-1", "99999999999999999999"}) {
    MpiRun run({test_program("without_mpi")}, {fmt::format("{}={}", abi::tracer_variable, tracer)});
    EXPECT_EQ(run.finish(), 0) << tracer;
    EXPECT_EQ(run.output() + run.errors(), "errno 0, no MPI\n") << tracer;
  }
}

TEST(ProbeWithoutMpi, A32BitProgramRunsWithNoComplaint) {
  if (MpiRun({"env", "-u", "LD_PRELOAD", test_program("i386")}).finish() != 0)
    GTEST_SKIP() << "this kernel runs no 32-bit programs";
  MpiRun run({test_program("i386")});
  EXPECT_EQ(run.finish(), W_EXITCODE(7, 0));
  EXPECT_EQ(run.output() + run.errors(), "");
}

// Debian builds mpi4py for its own Python, on Open MPI.
TEST(ProbeInPython, Mpi4pyKeepsItsMessagesAndExceptions) {
  const Words command{"/usr/bin/python3", SOURCE_DIR "/programs/objects.py"};
  MpiRun bare(command, {"LD_PRELOAD"});
  MpiRun run(command);
  ASSERT_EQ(bare.finish(), 0) << bare.errors();
  ASSERT_EQ(run.finish(), 0) << run.errors();
  EXPECT_THAT(run.output(), StartsWith("{'answer': 42}\nMPI_ERR_RANK"));
  EXPECT_EQ(run.output(), bare.output());
  const MpiState state = run.state();
  EXPECT_THAT(state.channels, ElementsAre(Channel{world_object, 0, 3, 1, 1}));
  EXPECT_TRUE(state.error.value().survived);
  EXPECT_EQ(state.phase, Phase::finalized);
}

Words exports_of(const std::string& library) {
  const std::string table = output_of({{"nm", "-D", "--defined-only", library}}).value();
  Words functions;
  for (const std::string_view line : split(table, '\n')) {
    const auto fields = split(line, ' ');
    if (fields.at(1) == "T" || fields.at(1) == "W") functions.emplace_back(fields.at(2));
  }
  return functions;
}

TEST(ProbeLibrary, NeedsOnlyLibcAndExportsNoMpiSymbol) {
  const std::string library = STAGE_DIR "/lib/hangsight/lib64/libhangsight_probe.so";
  EXPECT_THAT(exports_of(library), UnorderedElementsAre("__gmon_start__", "__asan_default_options"));
  const std::string section = output_of({{"readelf", "-d", library}}).value();
  for (const std::string_view line : split(section, '\n')) {
    if (line.find("NEEDED") == std::string::npos) continue;
    EXPECT_THAT(std::string(line), HasSubstr("[libc.so.6]"));
  }
}

TEST(ProbeLibrary, Gives32BitProgramsALibraryOfTheirOwnClass) {
  for (const std::string folder : {"lib32", "lib/i386-linux-gnu"}) {
    const std::string library = STAGE_DIR "/lib/hangsight/" + folder + "/libhangsight_probe.so";
    EXPECT_THAT(read_file(library).value(), StartsWith("\177ELF\1"));
  }
}

TEST_P(Probe, EveryExportedCallIsWrappedOrListedAsHarmless) {
  MpiRun run({program("plain")});
  ASSERT_EQ(run.finish(), 0) << run.errors();
  const std::string listed = read_file(SOURCE_DIR "/unwrapped_calls.txt").value();
  const auto patterns = split(listed, '\n');
  std::set<std::string> wrapped;
  for (const LoadedModule& module : run.pages().at(0).read(0).remains.modules) {
    if (!base_name(module.path).starts_with("libmpi")) continue;
    for (std::string name : exports_of(module.path)) {
      if (!name.starts_with("MPI_") && !name.starts_with("MPIX_")) continue;
      name.erase(0, name.find('_') + 1);
      if (name.ends_with("_c")) name.resize(name.size() - 2);
      const auto matches = [&](std::string_view pattern) {
        return fnmatch(std::string(pattern).c_str(), name.c_str(), 0) == 0;
      };
      if (abi::calls.find(name) < abi::calls.size()) {
        wrapped.insert(name);
      } else {
        EXPECT_TRUE(std::any_of(patterns.begin(), patterns.end(), matches)) << name;
      }
    }
  }
  EXPECT_GT(wrapped.size(), 180);
}

// Whether a parameter, as mpi.h declares it, can be what a signature's letter says.
bool fits(char letter, std::string_view parameter) {
  const auto has = [&](std::string_view text) { return parameter.find(text) != std::string_view::npos; };
  const bool pointer = has("*") || has("[");
  const auto is = [&](std::string_view letters) { return letters.find(letter) != std::string_view::npos; };
  if (is("nNy")) return has("count") && !pointer;
  if (is("tTzY")) return has("MPI_Datatype") && !pointer;
  if (is("dgshrjkl")) return has("int ") && !pointer;
  if (is("xiuaB")) return has("int ") && pointer;
  if (is("Cco")) return has("MPI_Comm") && pointer != is("C");
  if (is("Wwv")) return has("MPI_Win") && pointer != is("W");
  if (is("Ffe")) return has("MPI_File") && pointer != is("F");
  if (is("Qq")) return has("_Request") && pointer != is("Q");
  if (is("G")) return has("MPI_Group") && !pointer;
  return is("S") ? has("MPI_Status") : pointer;
}

TEST_P(Probe, SignaturesAgreeWithTheHeader) {
  const std::string header =
      output_of({.arguments = {"mpicc." + GetParam(), "-E", "-x", "c", "-"}, .input = "#include <mpi.h>\n"})
          .value();
  int checked = 0;
  for (std::size_t id = 0; id < abi::calls.size(); ++id) {
    const abi::CallSpec& spec = abi::calls[id];
    const std::size_t found = header.find(fmt::format(" MPI_{}(", spec.name.data()));
    if (found == std::string::npos || spec.arity == 0) continue;
    const std::size_t start = header.find('(', found) + 1;
    const auto parameters =
        split(std::string_view(header).substr(start, header.find(')', start) - start), ',');
    ++checked;
    EXPECT_EQ(parameters.size(), spec.arity) << spec.name.data();
    for (char letter = 'A'; letter <= 'z'; ++letter) {
      const auto role = static_cast<abi::Role>(letter);
      if (!spec.has(role)) continue;
      EXPECT_TRUE(fits(letter, parameters.at(spec.position(role)))) << spec.name.data() << ' ' << letter;
    }
  }
  EXPECT_GT(checked, 170);
}

}  // namespace
}  // namespace hangsight
