#include "capture/kernel/blocking_calls.h"

#include <sys/syscall.h>

#include <algorithm>
#include <array>

namespace hangsight {
namespace {

using enum Activity;
using File = FileForm;
using Timeout = TimeoutForm;

// Newer than the headers of some systems that we build on.
constexpr std::int64_t epoll_pwait2_number = 441;
constexpr std::int64_t futex_waitv_number = 449;

#define CALL(name) SYS_##name, #name

constexpr auto table = std::to_array<BlockingCall>({
    {CALL(nanosleep), timed, File::none, Restart::clean, Timeout::timespec, 0},
    {CALL(clock_nanosleep), timed, File::none, Restart::clean, Timeout::by_clock, 2},
    {CALL(restart_syscall), timed, File::none, Restart::clean},
    {CALL(futex), futex, File::none, Restart::clean, Timeout::by_futex_operation, 3},
    {futex_waitv_number, "futex_waitv", futex, File::none, Restart::clean, Timeout::by_clock, 3},

    {CALL(poll), endless, File::poll_list, Restart::clean, Timeout::milliseconds, 2},
    {CALL(ppoll), endless, File::poll_list, Restart::clean, Timeout::timespec, 2},
    {CALL(select), endless, File::select_sets, Restart::clean, Timeout::timeval, 4},
    {CALL(pselect6), endless, File::select_sets, Restart::clean, Timeout::timespec, 4},
    {CALL(epoll_wait), endless, File::none, Restart::unsafe, Timeout::milliseconds, 3},
    {CALL(epoll_pwait), endless, File::none, Restart::unsafe, Timeout::milliseconds, 3},
    {epoll_pwait2_number, "epoll_pwait2", endless, File::none, Restart::unsafe, Timeout::timespec, 3},
    {CALL(pause), endless, File::none, Restart::clean},
    {CALL(rt_sigsuspend), endless, File::none, Restart::clean},
    {CALL(rt_sigtimedwait), endless, File::none, Restart::unsafe, Timeout::timespec, 2},
    {CALL(semop), endless},
    {CALL(semtimedop), endless, File::none, Restart::unsafe, Timeout::timespec, 3},
    {CALL(msgrcv), endless},
    {CALL(msgsnd), endless},
    {CALL(mq_timedreceive), endless, File::descriptor, Restart::unsafe, Timeout::wall_deadline, 4},
    {CALL(mq_timedsend), endless, File::descriptor, Restart::unsafe, Timeout::wall_deadline, 4},
    {CALL(accept), endless, File::descriptor},
    {CALL(accept4), endless, File::descriptor},

    {CALL(wait4), child, File::none, Restart::clean},
    {CALL(waitid), child, File::none, Restart::clean},
    {CALL(vfork), child},

    {CALL(read), io, File::descriptor, Restart::clean_on_pipe},
    {CALL(readv), io, File::descriptor, Restart::clean_on_pipe},
    {CALL(pread64), io, File::descriptor},
    {CALL(preadv), io, File::descriptor},
    {CALL(preadv2), io, File::descriptor},
    {CALL(write), io, File::descriptor},
    {CALL(writev), io, File::descriptor},
    {CALL(pwrite64), io, File::descriptor},
    {CALL(pwritev), io, File::descriptor},
    {CALL(pwritev2), io, File::descriptor},
    {CALL(recvfrom), io, File::descriptor},
    {CALL(recvmsg), io, File::descriptor},
    {CALL(recvmmsg), io, File::descriptor},
    {CALL(sendto), io, File::descriptor},
    {CALL(sendmsg), io, File::descriptor},
    {CALL(sendmmsg), io, File::descriptor},
    {CALL(connect), io, File::descriptor},
    {CALL(sendfile), io, File::descriptor},
    {CALL(splice), io, File::descriptor},
    {CALL(copy_file_range), io, File::descriptor},
    {CALL(fsync), io, File::descriptor},
    {CALL(fdatasync), io, File::descriptor},
    {CALL(syncfs), io, File::descriptor},
    {CALL(ftruncate), io, File::descriptor},
    {CALL(fallocate), io, File::descriptor},
    {CALL(fstat), io, File::descriptor},
    {CALL(fstatfs), io, File::descriptor},
    {CALL(lseek), io, File::descriptor},
    {CALL(getdents64), io, File::descriptor},
    {CALL(flock), io, File::locked_descriptor},
    {CALL(fcntl), io, File::locked_descriptor},
    {CALL(close), io},
    {CALL(sync), io},
    {CALL(msync), io},
    {CALL(io_getevents), io, File::none, Restart::unsafe, Timeout::timespec, 4},
    {CALL(open), io, File::path},
    {CALL(creat), io, File::path},
    {CALL(stat), io, File::path},
    {CALL(lstat), io, File::path},
    {CALL(statfs), io, File::path},
    {CALL(access), io, File::path},
    {CALL(readlink), io, File::path},
    {CALL(chdir), io, File::path},
    {CALL(mkdir), io, File::path},
    {CALL(rmdir), io, File::path},
    {CALL(rename), io, File::path},
    {CALL(unlink), io, File::path},
    {CALL(truncate), io, File::path},
    {CALL(execve), io, File::path},
    {CALL(openat), io, File::path_at},
    {CALL(newfstatat), io, File::path_at},
    {CALL(statx), io, File::path_at},
    {CALL(faccessat), io, File::path_at},
    {CALL(mkdirat), io, File::path_at},
    {CALL(renameat), io, File::path_at},
    {CALL(unlinkat), io, File::path_at},

    {CALL(ioctl), unknown, File::descriptor},
    {CALL(process_vm_readv)},
    {CALL(process_vm_writev)},
});

#undef CALL

}  // namespace

BlockingCall blocking_call(const SystemCall& call) {
  const auto* const found = std::ranges::find(table, call.number, &BlockingCall::number);
  return found != table.end() ? *found : BlockingCall{.number = call.number};
}

}  // namespace hangsight
