// Whose processes and files a capture may read, and that it ends whatever it meets.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <csignal>

#include "capture/bounds.h"
#include "capture/launch.h"
#include "codec/codec.h"
#include "os/command.h"
#include "os/descriptor.h"
#include "os/files.h"
#include "victim.h"

namespace hangsight {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

void expect_unread(const CaptureOrder& order, const std::string& reason) {
  const CapturedProcess captured = capture(helper_path, order).processes.at(0);
  EXPECT_EQ(captured.process, (Process{.pid = order.targets[0].id.pid}));
  EXPECT_THAT(captured.gaps, ElementsAre(HasSubstr(reason)));
}

Capture tail_of(const std::string& path, std::uint32_t uid = geteuid()) {
  CaptureOrder order = order_for({});
  order.uid = order.gid = uid;
  order.output_path = path;
  return capture(helper_path, order);
}

TEST(Target, WithAReusedPidIsNotRead) {
  const Victim victim({built("sleeper"), "pause"});
  CaptureOrder order = order_for({victim.target()});
  --order.targets[0].id.start_ticks;
  expect_unread(order, "it has ended");
}

TEST(Target, ThatHasEndedIsAGap) {
  const Victim victim({"true"});
  ASSERT_TRUE(eventually([&] { return victim.state() == 'Z'; }));
  expect_unread(order_for({victim.target()}), "it has ended");
}

TEST(Target, OfAnotherUserIsNotRead) {
  const Victim victim({built("sleeper"), "pause"});
  ASSERT_TRUE(victim.blocks_in(SYS_pause));
  CaptureOrder order = order_for({victim.target()});
  ++order.uid;
  expect_unread(order, "it belongs to another user");
}

TEST(Target, ThatCatchesAlarmsSaysSo) {
  const Victim plain({built("sleeper"), "pause"});
  const Victim catching({built("sleeper"), "alarm"});
  ASSERT_TRUE(plain.blocks_in(SYS_pause) && catching.blocks_in(SYS_pause));
  const Capture result = capture(helper_path, order_for({plain.target(), catching.target()}));
  EXPECT_FALSE(result.processes[0].process.catches_alarm);
  EXPECT_TRUE(result.processes[1].process.catches_alarm);
}

TEST(Target, ShowsItsProbeAndItsMpi) {
  const Folder folder;
  const std::string library = read_file(built("libwaiting.so")).value();
  const std::string mpi = folder.write("libmpi.so.40.1", library);
  const std::string others = folder.write("libhangsight_probe.so", library) + ":" + mpi;
  const Victim loaded({"env", "LD_PRELOAD=" + others, built("sleeper"), "pause"});
  const Victim plain(
      {"env", "LD_PRELOAD=" + folder.write("libmpi_cxx.so", library), built("sleeper"), "pause"});
  ASSERT_TRUE(loaded.blocks_in(SYS_pause) && plain.blocks_in(SYS_pause));
  const Capture result = capture(helper_path, order_for({loaded.target(), plain.target()}));
  EXPECT_TRUE(result.processes[0].process.probe_loaded);
  EXPECT_EQ(result.processes[0].process.mpi_module, mpi);
  EXPECT_FALSE(result.processes[1].process.probe_loaded);
  EXPECT_EQ(result.processes[1].process.mpi_module, "");
}

class AnotherUser : public testing::Test {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "only root can be two users";
  }

  static CaptureOrder order_on(const Victim& victim) {
    EXPECT_TRUE(victim.blocks_in(SYS_pause));
    CaptureOrder order = order_for({victim.target()});
    order.uid = order.gid = nobody;
    return order;
  }

  Folder folder_;
};

TEST_F(AnotherUser, CapturesTheirOwnProcessWithoutPrivileges) {
  const Victim victim(as_nobody({folder_.copy(built("sleeper")), "pause"}));
  const auto answer = output_of({.arguments = as_nobody({folder_.copy(helper_path)}),
                                 .input = encode(order_on(victim)),
                                 .deadline = 5min});
  const Capture result = decode<Capture>(answer.value().substr(answer->find('\n'))).value();
  EXPECT_EQ(main_thread(result).activity, Activity::endless);
  EXPECT_THAT(functions_of(main_stack(result)), HasSubstr("wait_for_signal"));
}

TEST_F(AnotherUser, GetsNoFileThatTheyCouldNotRead) {
  const std::string secret = folder_.write("secret", "for root\n", 0640);
  const Capture result = tail_of(secret, nobody);
  EXPECT_EQ(result.output_tail, "");
  EXPECT_THAT(result.gaps, ElementsAre(HasSubstr("Permission denied")));
  EXPECT_EQ(tail_of(secret).output_tail, "for root\n");
}

TEST_F(AnotherUser, ReadsWithTheJobsGroups) {
  const Victim victim(as_nobody({folder_.copy(built("sleeper")), "pause"}));
  CaptureOrder order = order_on(victim);
  order.output_path = folder_.write("output", "for the group\n", 0640);
  ASSERT_EQ(chown(order.output_path.c_str(), 0, 4242), 0);
  EXPECT_EQ(capture(helper_path, order).output_tail, "for the group\n");
}

TEST_F(AnotherUser, GetsNamesFromADeletedProgramOnlyWhileTheyMayReadIt) {
  const std::string program = folder_.copy(built("sleeper"));
  const Victim victim(as_nobody({program, "pause"}));
  ASSERT_TRUE(victim.blocks_in(SYS_pause));
  const Descriptor file(open(program.c_str(), O_RDONLY | O_CLOEXEC));
  unlink(program.c_str());
  EXPECT_THAT(functions_of(main_stack(capture(helper_path, order_on(victim)))), HasSubstr("wait_for_signal"));

  fchmod(file.get(), 0700);
  const Capture result = capture(helper_path, order_on(victim));
  EXPECT_THAT(functions_of(main_stack(result)), testing::Not(HasSubstr("wait_for_signal")));
  EXPECT_THAT(result.gaps, ElementsAre(HasSubstr("its user may not read it")));
}

TEST_F(AnotherUser, GetsNothingOfAProcessThatTheyCouldNotDebug) {
  const Victim victim(as_nobody({folder_.copy(built("sleeper")), "secretive"}));
  expect_unread(order_on(victim), "has forbidden debugging");
}

TEST(OutputTail, IsTheLastWholeLines) {
  const Folder folder;
  const std::string last(capture_limits::output_tail_bytes - 10, 'y');
  EXPECT_EQ(tail_of(folder.write("long", std::string(100'000, 'x') + "\n" + last)).output_tail, last);
  EXPECT_EQ(tail_of(folder.write("short", "one\ntwo")).output_tail, "one\ntwo");
  EXPECT_EQ(tail_of(folder.write("one line", std::string(100'000, 'x') + "\n")).output_tail.size(),
            capture_limits::output_tail_bytes);
}

TEST(OutputTail, OfAFifoIsEmptyAndOfNoFileIsAGap) {
  const Folder folder;
  ASSERT_EQ(mkfifo((folder / "fifo").c_str(), 0600), 0);
  const Capture result = tail_of(folder / "fifo");
  EXPECT_EQ(result.output_tail, "");
  EXPECT_THAT(result.gaps, IsEmpty());
  EXPECT_THAT(tail_of(folder / "absent").gaps, ElementsAre(HasSubstr("No such file")));
}

// While we hold a lease on a file, another process's open() waits, as on a mount that hangs.
TEST(HangingFile, CostsOnlyItsOwnPart) {
  const Folder folder;
  const std::string hanging = folder.write("hanging", "text");
  const Descriptor lease(open(hanging.c_str(), O_RDONLY | O_CLOEXEC));
  signal(SIGIO, SIG_IGN);
  if (fcntl(lease.get(), F_SETLEASE, F_WRLCK) != 0) GTEST_SKIP() << "this file system has no leases";

  const Victim victim({built("sleeper"), "pause"});
  ASSERT_TRUE(victim.blocks_in(SYS_pause));
  const Remains remains{.modules = {{.path = hanging, .start = 0, .end = 4096}},
                        .stacks = {{.returns = {100}}}};
  CaptureOrder order = order_for({{.alive = false, .remains = remains}, victim.target()});
  order.output_path = hanging;
  order.deadline = 30s;
  const Capture result = capture(helper_path, order);
  EXPECT_THAT(result.gaps,
              ElementsAre(HasSubstr("cannot name frames in " + hanging), HasSubstr("the job's output")));
  EXPECT_EQ(result.stacks.at(result.processes[0].remains.at(0)).frames.at(0).module, hanging);
  const StackId stack = result.processes[1].process.threads.at(0).samples.at(0);
  EXPECT_THAT(functions_of(result.stacks.at(stack)), HasSubstr("wait_for_signal"));
}

Capture answer_of(const std::string& script, Duration deadline = 5min) {
  const Folder folder;
  CaptureOrder order = order_for({{.id = {.pid = 7}, .alive = false}});
  order.deadline = deadline;
  Capture result = capture(folder.write("helper", "#!/bin/sh\n" + script, 0755), order);
  EXPECT_EQ(result.processes.at(0).process.pid, 7);
  return result;
}

std::string printing(const Thread& thread) {
  return "echo '" + encode(Capture{.processes = {{.process = {.pid = 7, .threads = {thread}}}}}) + "'\n";
}

TEST(Helper, ThatFailsLeavesAGapForEachTarget) {
  EXPECT_THAT(capture("/no/such/helper", order_for({{}})).gaps, ElementsAre(HasSubstr("cannot run")));
  EXPECT_THAT(answer_of("echo no room >&2; exit 1").gaps, ElementsAre(HasSubstr("no room")));
  const Capture late = answer_of("exec sleep 600", 100ms);
  EXPECT_THAT(late.gaps, ElementsAre(HasSubstr("cut off")));
  EXPECT_THAT(late.processes[0].gaps, ElementsAre(HasSubstr("cannot read pid 7")));
}

TEST(Helper, ThatIsKilledKeepsWhatItHadPrinted) {
  const Capture result = answer_of(printing({.id = 7}) + "printf '{\"proc'; kill -9 $$");
  EXPECT_EQ(main_thread(result).id, 7);
  EXPECT_THAT(result.gaps, ElementsAre(HasSubstr("signal 9")));
}

TEST(Helper, IsNotBelievedAboutAStackThatIsNotThere) {
  EXPECT_THAT(answer_of(printing({.id = 7, .samples = {5}})).processes[0].process.threads, IsEmpty());
}

TEST(Helper, RefusesWhatIsNoOrder) {
  for (const char* input : {"", "[1]", R"({"uid": "ada"})"}) {
    const CommandResult run =
        run_command({.arguments = {helper_path}, .input = input, .deadline = 5min}).value();
    EXPECT_EQ(WEXITSTATUS(run.status), 1);
    EXPECT_THAT(run.errors, HasSubstr("no capture order"));
  }
}

}  // namespace
}  // namespace hangsight
