// What each thread is found doing, and that it cannot tell that it was looked at.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/file.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>

#include "capture/kernel/activity.h"
#include "capture/kernel/thread_stop.h"
#include "capture/kernel/timer_sample.h"
#include "capture/launch.h"
#include "victim.h"

namespace hangsight {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

struct Sleep {
  const char* mode;
  long call;
  const char* function;
  Activity activity;
  bool lasts_an_hour = false;
};

class Sleeping : public testing::TestWithParam<Sleep> {};

// The sleeper exits if its call returns. The second capture meets the calls that the first has made restart.
TEST_P(Sleeping, IsDescribedAndUndisturbed) {
  const Sleep& sleep = GetParam();
  const Folder folder;
  const Victim victim({built("sleeper"), sleep.mode, folder / "fifo"});
  for (int look = 0; look < 2; ++look) {
    ASSERT_TRUE(victim.blocks_in(sleep.call));
    const Capture result = capture_of(victim, 2);
    const Thread& thread = main_thread(result);
    EXPECT_EQ(name_of(thread.activity), name_of(sleep.activity));
    EXPECT_EQ(thread.sleep_length > 50min && thread.sleep_length <= 1h, sleep.lasts_an_hour);
    EXPECT_EQ(thread.shared_futex, std::string_view(sleep.mode) == "shared_semaphore");
    EXPECT_EQ(thread.awaited_thread, std::nullopt);
    EXPECT_THAT(thread.samples, testing::ElementsAre(0, 0));
    EXPECT_THAT(functions_of(main_stack(result)),
                HasSubstr(std::string("main > (anonymous namespace)::") + sleep.function));
    EXPECT_FALSE(main_stack(result).cut_short);
    EXPECT_THAT(result.processes[0].gaps, IsEmpty());
  }
  EXPECT_TRUE(victim.blocks_in(sleep.call));
}

constexpr auto sleeps = std::to_array<Sleep>({
    {"sleep", SYS_clock_nanosleep, "sleep_once", Activity::timed, true},
    {"sleep_until", SYS_clock_nanosleep, "sleep_until_deadline", Activity::timed, true},
    {"pause", SYS_pause, "wait_for_signal", Activity::endless},
    {"poll", SYS_poll, "poll_pipe", Activity::endless},
    {"timed_poll", SYS_poll, "poll_pipe", Activity::timed, true},
    {"select", SYS_pselect6, "select_pipe", Activity::endless},
    {"epoll", SYS_epoll_wait, "wait_in_epoll", Activity::endless},
    {"timed_epoll", SYS_epoll_wait, "wait_in_epoll", Activity::timed, true},
    {"sigtimedwait", SYS_rt_sigtimedwait, "wait_for_set", Activity::timed, true},
    {"semaphore", SYS_futex, "wait_for_semaphore", Activity::futex},
    {"shared_semaphore", SYS_futex, "wait_for_semaphore", Activity::futex},
    {"timed_semaphore", SYS_futex, "wait_for_semaphore_an_hour", Activity::timed, true},
    {"timer", SYS_read, "read_timer", Activity::timed},
    {"read_fifo", SYS_read, "read_fifo", Activity::io},
    {"open_fifo", SYS_openat, "open_fifo", Activity::io},
    {"full_pipe", SYS_write, "write_past_capacity", Activity::io},
    {"waitall", SYS_recvfrom, "receive_the_rest", Activity::io},
    {"timed_receive", SYS_read, "receive_an_hour", Activity::io},
    {"child", SYS_wait4, "wait_for_child", Activity::child},
});

INSTANTIATE_TEST_SUITE_P(Calls, Sleeping, testing::ValuesIn(sleeps),
                         [](const auto& each) { return each.param.mode; });

BlockedFile file_that_blocks(const std::string& mode, long call, const std::string& path = "") {
  const Victim victim({built("sleeper"), mode, path});
  EXPECT_TRUE(victim.blocks_in(call));
  return main_thread(capture_of(victim)).file.value();
}

TEST(BlockedFile, IsNamedWithItsMount) {
  const Folder folder;
  const BlockedFile read = file_that_blocks("read_fifo", SYS_read, folder / "a fifo");
  EXPECT_EQ(read.path, folder / "a fifo");
  EXPECT_EQ(read.descriptor, 3);
  EXPECT_THAT(read.mount, testing::MatchesRegex("/.* \\(.+ from .+\\)"));

  const BlockedFile opened = file_that_blocks("open_fifo", SYS_openat, folder / "a fifo");
  EXPECT_EQ(opened, (BlockedFile{.path = read.path, .mount = read.mount}));
}

TEST(BlockedFile, IsTheOnlyDescriptorOfAPoll) {
  EXPECT_THAT(file_that_blocks("poll", SYS_poll).path, StartsWith("pipe:["));
  EXPECT_THAT(file_that_blocks("select", SYS_pselect6).path, StartsWith("pipe:["));
}

TEST(BlockedFile, NamesTheHolderOfALock) {
  const Folder folder;
  const std::string path = folder.write("locked", "");
  const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  ASSERT_EQ(flock(file.get(), LOCK_EX), 0);
  ASSERT_EQ(lockf(file.get(), F_LOCK, 0), 0);
  for (const BlockedFile& blocked :
       {file_that_blocks("flock", SYS_flock, path), file_that_blocks("lockf", SYS_fcntl, path)}) {
    EXPECT_EQ(blocked.path, path);
    EXPECT_EQ(blocked.lock_holder_pid, getpid());
    EXPECT_EQ(blocked.lock_holder, "pid " + std::to_string(getpid()) + " (capture_test)");
  }
}

TEST(AwaitedThread, IsAMutexsOwnerOrAJoinedThread) {
  for (const char* mode : {"mutexes", "robust_mutexes"}) {
    const Victim victim({built("sleeper"), mode});
    ASSERT_TRUE(victim.blocks_in(SYS_futex, 3));
    const std::vector<Thread> threads = capture_of(victim).processes[0].process.threads;
    ASSERT_EQ(threads.size(), 3U);
    EXPECT_EQ(threads[0].id, victim.pid());
    EXPECT_THAT(threads[0].awaited_thread, testing::AnyOf(threads[1].id, threads[2].id));
    EXPECT_EQ(threads[1].awaited_thread, threads[2].id);
    EXPECT_EQ(threads[2].awaited_thread, threads[1].id);
  }
}

TEST(Threads, OutliveTheMainOne) {
  const Victim victim({built("sleeper"), "orphan_thread"});
  ASSERT_TRUE(victim.blocks_in(SYS_pause));
  ASSERT_TRUE(eventually([&] { return victim.state() == 'Z'; }));
  EXPECT_THAT(functions_of(main_stack(capture_of(victim))), HasSubstr("wait_for_signal"));
}

TEST(Threads, OneThatIsWokenBetweenSamplesIsRunning) {
  const Victim victim({built("runner"), "serve"});
  ASSERT_TRUE(victim.goes_on());
  EXPECT_TRUE(eventually([&] { return main_thread(capture_of(victim, 3)).activity == Activity::running; }));
}

TEST(Stopped, ProcessIsCapturedAndStaysStopped) {
  const Victim victim({built("runner"), "spin"});
  ASSERT_TRUE(eventually([&] { return victim.name() == "ready"; }));
  kill(victim.pid(), SIGSTOP);
  ASSERT_TRUE(eventually([&] { return victim.state() == 'T'; }));
  const Capture result = capture_of(victim, 2);
  EXPECT_EQ(main_thread(result).activity, Activity::stopped);
  EXPECT_THAT(functions_of(main_stack(result)), HasSubstr("main > (anonymous namespace)::spin"));
  EXPECT_TRUE(eventually([&] { return victim.state() == 'T'; }));
}

TEST(Debugged, ProcessNamesItsTracerAndStillHasAStack) {
  const Victim victim({built("sleeper"), "pause"});
  ASSERT_TRUE(victim.blocks_in(SYS_pause));
  ASSERT_EQ(ptrace(PTRACE_ATTACH, victim.pid(), nullptr, nullptr), 0);
  ASSERT_EQ(waitpid(victim.pid(), nullptr, 0), victim.pid());
  const Capture result = capture_of(victim);
  EXPECT_EQ(main_thread(result).activity, Activity::debugged);
  EXPECT_EQ(result.processes[0].process.tracer, getpid());
  EXPECT_THAT(functions_of(main_stack(result)), HasSubstr("main > (anonymous namespace)::wait_for_signal"));
}

TEST(StateD, HoldsUpNoOtherProcess) {
  const Victim blocked({built("sleeper"), "vfork"});
  const Victim other({built("sleeper"), "pause"});
  ASSERT_TRUE(blocked.blocks_in(SYS_vfork));
  ASSERT_TRUE(other.blocks_in(SYS_pause));
  const Capture result = capture(helper_path, order_for({blocked.target(), other.target()}));
  // vfork keeps its return address in a register, which only a stop could show.
  EXPECT_THAT(functions_of(main_stack(result)), HasSubstr("vfork"));
  EXPECT_TRUE(main_stack(result).cut_short);
  EXPECT_EQ(result.processes[1].process.threads.at(0).samples.size(), 1U);
  EXPECT_THAT(result.gaps, IsEmpty());
}

TEST(StateD, IsIoOnlyOnAFile) {
  const auto in_state_d = [](std::optional<SystemCall> call, const char* channel) {
    return activity_of(0, {.state = ThreadState::uninterruptible, .wait_channel = channel, .call = call});
  };
  EXPECT_EQ(in_state_d(SystemCall{SYS_fsync}, "ptlrpc_set_wait"), Activity::io);
  EXPECT_EQ(in_state_d(std::nullopt, "folio_wait_bit_common"), Activity::io);
  EXPECT_EQ(in_state_d(SystemCall{SYS_vfork}, "kernel_clone"), Activity::child);
  EXPECT_EQ(in_state_d(SystemCall{SYS_mmap}, "rwsem_down_write_slowpath"), Activity::disk);
  EXPECT_EQ(in_state_d(SystemCall{SYS_read}, "__refrigerator"), Activity::disk);
}

void expect_spinning(const std::string& helper) {
  const Victim victim({built("runner"), "spin"});
  ASSERT_TRUE(eventually([&] { return victim.name() == "ready"; }));
  // It may still be on its way out of the call that named it, where a sample can lack a register.
  EXPECT_TRUE(eventually([&] {
    const Capture result = capture(helper, order_for({victim.target()}));
    return main_thread(result).activity == Activity::running && !main_stack(result).cut_short &&
           functions_of(main_stack(result)).ends_with("main > (anonymous namespace)::spin");
  }));
}

TEST(Running, ThreadIsSampled) { expect_spinning(helper_path); }

TEST(Running, ThreadIsSampledWherePerfEventsAreForbidden) {
  const Folder folder;
  expect_spinning(folder.write(
      "helper", "#!/bin/sh\nexec '" + built("without_perf") + "' '" + helper_path + "'\n", 0755));
}

TEST(Running, ThreadHasNoWriteCutShort) {
  const Victim victim({built("runner"), "stream"});
  if (!TimerSample::request(victim.pid())) GTEST_SKIP() << "this kernel allows us no perf events";
  ASSERT_TRUE(victim.goes_on());
  EXPECT_THAT(main_thread(capture_of(victim, 50)).samples, testing::Not(IsEmpty()));
  EXPECT_TRUE(victim.goes_on());
}

TEST(Stop, InterruptsNoCallAndSwallowsNoSignal) {
  for (const char* mode : {"epoll", "signals"}) {
    const Victim victim({built("runner"), mode});
    ASSERT_TRUE(victim.goes_on()) << mode;
    for (int stop = 0; stop < 200; ++stop) {
      ASSERT_TRUE(stop_and_copy(victim.pid(), ProcessMemory()).has_value()) << mode;
      if (stop % 4 == 0) usleep(100);
    }
    EXPECT_TRUE(victim.goes_on()) << mode;
  }
}

}  // namespace
}  // namespace hangsight
