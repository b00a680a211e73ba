#include "capture/kernel/activity.h"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <algorithm>
#include <ctime>

#include "capture/kernel/blocked_file.h"
#include "capture/kernel/blocking_calls.h"

namespace hangsight {
namespace {

constexpr int futex_lock_pi2 = 13;

int futex_operation(const SystemCall& call) { return static_cast<int>(call.arguments[1]) & FUTEX_CMD_MASK; }

bool has_timeout(const SystemCall& call, const BlockingCall& rule) {
  const std::uint64_t argument = call.arguments.at(rule.timeout_argument);
  if (rule.timeout == TimeoutForm::milliseconds) return static_cast<std::int32_t>(argument) >= 0;
  return rule.timeout != TimeoutForm::none && argument != 0;
}

// The clock of a timeout that is given as a point in time; none for one that is given as a length.
std::optional<clockid_t> deadline_clock(const SystemCall& call, TimeoutForm form) {
  if (form == TimeoutForm::wall_deadline) return CLOCK_REALTIME;
  if (form == TimeoutForm::by_futex_operation && futex_operation(call) != FUTEX_WAIT) {
    const bool wall =
        (call.arguments[1] & FUTEX_CLOCK_REALTIME) != 0 || futex_operation(call) == FUTEX_LOCK_PI;
    return wall ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  }
  if (form != TimeoutForm::by_clock) return std::nullopt;
  if (call.number != SYS_clock_nanosleep) return static_cast<clockid_t>(call.arguments[4]);
  if ((call.arguments[1] & TIMER_ABSTIME) != 0) return static_cast<clockid_t>(call.arguments[0]);
  return std::nullopt;
}

// The job chooses these numbers, and `sleep infinity` chooses the largest.
Duration length_of(std::int64_t seconds, std::int64_t fraction, std::int64_t fractions_in_second) {
  constexpr std::int64_t longest_seconds = INT32_MAX;
  return std::chrono::seconds(std::clamp<std::int64_t>(seconds, 0, longest_seconds)) +
         Duration(std::clamp<std::int64_t>(fraction, 0, fractions_in_second) * 1000 / fractions_in_second);
}

std::optional<Duration> sleep_length(const SystemCall& call, const BlockingCall& rule,
                                     const ProcessMemory& memory) {
  if (!has_timeout(call, rule)) return std::nullopt;
  const std::uint64_t argument = call.arguments.at(rule.timeout_argument);
  if (rule.timeout == TimeoutForm::milliseconds) return Duration(static_cast<std::int32_t>(argument));
  const auto time = memory.value_at<timespec>(argument);  // A timeval has the same layout.
  if (!time) return std::nullopt;
  constexpr std::int64_t microseconds = 1'000'000;
  constexpr std::int64_t nanoseconds = 1'000'000'000;
  const Duration asked = length_of(time->tv_sec, time->tv_nsec,
                                   rule.timeout == TimeoutForm::timeval ? microseconds : nanoseconds);
  timespec now{};
  if (const auto clock = deadline_clock(call, rule.timeout)) clock_gettime(*clock, &now);
  return std::max(asked - length_of(now.tv_sec, now.tv_nsec, nanoseconds), 0ms);
}

// The start of glibc's pthread_mutex_t.
struct MutexHead {
  std::uint32_t lock;
  std::uint32_t count;
  Tid owner;
  std::uint32_t users;
  std::uint32_t kind;
};

std::optional<Tid> futex_owner(const SystemCall& call, const ProcessMemory& memory) {
  const std::uint64_t address = call.arguments[0];
  const auto expected = static_cast<std::uint32_t>(call.arguments[2]);
  const int operation = futex_operation(call);

  constexpr std::uint32_t contended = 2;
  constexpr std::uint32_t highest_kind = 0x3ff;
  if (const auto mutex = memory.value_at<MutexHead>(address); mutex && operation == FUTEX_WAIT) {
    const bool plausible = mutex->lock == contended && mutex->users > 0 && mutex->kind <= highest_kind;
    if (expected == contended && plausible) return mutex->owner;
  }

  // The word itself is a thread's id in a priority-inheriting mutex, in a robust one, and in pthread_join.
  // The last two never use a private futex, which sets them apart from counters that happen to equal an id.
  const bool inherits = operation == FUTEX_LOCK_PI || operation == futex_lock_pi2;
  const bool is_private = (call.arguments[1] & FUTEX_PRIVATE_FLAG) != 0;
  const auto word = memory.value_at<std::uint32_t>(address);
  if (word && (inherits || (!is_private && *word == expected)))
    return static_cast<Tid>(*word & FUTEX_TID_MASK);
  return std::nullopt;
}

void add_futex(const SystemCall& call, const ProcessMemory& memory, const InnerIds& threads, Thread& thread) {
  const Mapping* mapping = memory.mapping_at(call.arguments[0]);
  thread.shared_futex = mapping != nullptr && mapping->shared;
  const auto owner = threads.find(futex_owner(call, memory).value_or(0));
  if (owner != threads.end()) thread.awaited_thread = owner->second;
}

bool channel_mentions(const ThreadLook& look, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words,
                             [&](auto word) { return look.wait_channel.find(word) != std::string::npos; });
}

// A frozen thread still shows the call that it was in, though it no longer waits for what that says.
bool is_frozen(const ThreadLook& look) {
  return channel_mentions(look, {"refrigerator", "freezer", "get_signal"});
}

Activity uninterruptible_activity(const ThreadLook& look) {
  if (is_frozen(look)) return Activity::disk;
  // vfork and posix_spawn wait so until the child runs its program.
  if (channel_mentions(look, {"vfork", "kernel_clone", "do_fork"})) return Activity::child;
  if (look.call && blocking_call(*look.call).activity == Activity::io) return Activity::io;
  const bool pages_in_a_file =
      channel_mentions(look, {"folio_wait", "wait_on_page", "filemap", "nfs", "rpc_", "fuse"});
  return pages_in_a_file ? Activity::io : Activity::disk;
}

Activity sleeping_activity(Tid id, const ThreadLook& look) {
  if (!look.call || is_frozen(look)) return Activity::unknown;
  const BlockingCall rule = blocking_call(*look.call);
  if (has_timeout(*look.call, rule)) return Activity::timed;
  const bool reads_a_timer =
      look.call->number == SYS_read && descriptor_path(id, look.call->arguments[0]) == "anon_inode:[timerfd]";
  return reads_a_timer ? Activity::timed : rule.activity;
}

}  // namespace

Activity activity_of(Tid id, const ThreadLook& look) {
  switch (look.state) {
    case ThreadState::running: return Activity::running;
    case ThreadState::sleeping: return sleeping_activity(id, look);
    case ThreadState::uninterruptible: return uninterruptible_activity(look);
    case ThreadState::stopped: return Activity::stopped;
    case ThreadState::held_by_tracer: return Activity::debugged;
  }
  return Activity::unknown;
}

Thread describe_thread(Pid pid, Tid id, const ThreadLook& look, const ProcessMemory& memory,
                       const InnerIds& threads) {
  Thread thread{
      .id = id, .name = look.name, .activity = activity_of(id, look), .wait_channel = look.wait_channel};
  if (!look.call || thread.activity == Activity::stopped || thread.activity == Activity::debugged)
    return thread;
  const BlockingCall rule = blocking_call(*look.call);
  thread.system_call = rule.name.empty() ? "syscall " + std::to_string(rule.number) : std::string(rule.name);
  if (thread.activity == Activity::timed) {
    thread.sleep_length = sleep_length(*look.call, rule, memory);
  } else {
    thread.file = blocked_file(pid, id, *look.call, memory);
  }
  if (rule.number == SYS_futex) add_futex(*look.call, memory, threads, thread);
  return thread;
}

bool may_stop_unnoticed(Tid id, const ThreadLook& look) {
  if (look.tracer) return false;
  if (look.state == ThreadState::stopped) return true;
  if (look.state != ThreadState::sleeping || !look.call || is_frozen(look)) return false;
  const Restart restart = blocking_call(*look.call).restart;
  if (restart != Restart::clean_on_pipe) return restart == Restart::clean;
  // A pipe's reader sleeps only while it has got nothing. That is not so for a terminal or a socket.
  return descriptor_path(id, look.call->arguments[0]).value_or("").starts_with("pipe:") ||
         channel_mentions(look, {"pipe_read", "pipe_wait"});
}

}  // namespace hangsight
