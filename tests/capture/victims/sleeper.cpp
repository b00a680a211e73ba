// sleeper MODE [PATH] blocks in one system call, and exits if that call ever returns.
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <string_view>

#include "ready.h"

namespace {

constexpr int hour = 3600;
const char* path = nullptr;
std::array<int, 2> ends;
std::array<char, 1 << 20> buffer;
std::array<pthread_mutex_t, 2> locks{};
std::atomic<int> holders;

void need(bool condition) {
  if (!condition) std::abort();
}

long sleep_once() { return ready(), sleep(hour); }

long sleep_until_deadline() {
  timespec deadline{};
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  deadline.tv_sec += hour;
  return ready(), clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, nullptr);
}

long wait_for_signal() { return ready(), pause(); }

template <int Milliseconds>
long poll_pipe() {
  need(pipe(ends.data()) == 0);
  pollfd entry{ends[0], POLLIN, 0};
  return ready(), poll(&entry, 1, Milliseconds);
}

long select_pipe() {
  need(pipe(ends.data()) == 0);
  fd_set set{};
  FD_SET(ends[0], &set);
  return ready(), select(ends[0] + 1, &set, nullptr, nullptr, nullptr);
}

template <int Milliseconds>
long wait_in_epoll() {
  epoll_event event{};
  return ready(), epoll_wait(epoll_create1(0), &event, 1, Milliseconds);
}

long wait_for_set() {
  sigset_t set;
  sigemptyset(&set);
  const timespec patience{hour, 0};
  return ready(), sigtimedwait(&set, nullptr, &patience);
}

template <int Sharing>
long wait_for_semaphore() {
  auto* semaphore =
      static_cast<sem_t*>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, Sharing | MAP_ANONYMOUS, -1, 0));
  sem_init(semaphore, 1, 0);
  return ready(), sem_wait(semaphore);
}

long wait_for_semaphore_an_hour() {
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  const timespec deadline{time(nullptr) + hour, 0};
  return ready(), sem_timedwait(&semaphore, &deadline);
}

long read_timer() {
  const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  const itimerspec once{{}, {hour, 0}};
  timerfd_settime(timer, 0, &once, nullptr);
  return ready(), read(timer, buffer.data(), buffer.size());
}

long read_fifo() {
  mkfifo(path, 0600);
  const int fifo = open(path, O_RDWR);
  return ready(), read(fifo, buffer.data(), buffer.size());
}

long open_fifo() {
  mkfifo(path, 0600);
  return ready(), open(path, O_RDONLY);
}

long write_past_capacity() {
  need(pipe(ends.data()) == 0);
  return ready(), write(ends[1], buffer.data(), buffer.size());
}

long receive_the_rest() {
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  send(ends[1], "x", 1, 0);
  return ready(), recv(ends[0], buffer.data(), 2, MSG_WAITALL);
}

long receive_an_hour() {
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  const timeval patience{hour, 0};
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
  return ready(), read(ends[0], buffer.data(), 1);
}

long lock_whole_file() {
  const int file = open(path, O_RDWR);
  return ready(), flock(file, LOCK_EX);
}

long lock_records() {
  const int file = open(path, O_RDWR);
  return ready(), lockf(file, F_LOCK, 0);
}

[[noreturn]] void outlive_nobody() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (;;) pause();
}

long wait_for_child() {
  if (fork() == 0) outlive_nobody();
  return ready(), wait(nullptr);
}

long wait_in_vfork() {
  ready();
  // NOLINTNEXTLINE(bugprone-unsafe-functions): the parent is meant to be left in state D
  if (vfork() == 0) outlive_nobody();
  return 0;
}

void* lock_both(void* first) {
  pthread_mutex_lock(static_cast<pthread_mutex_t*>(first));
  for (++holders; holders < 2;) sched_yield();
  ready();
  pthread_mutex_lock(first == locks.data() ? &locks[1] : locks.data());
  std::abort();
}

// The main thread joins the first of two that each hold the other's mutex.
template <int Robustness>
long cross_locks() {
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setrobust(&kind, Robustness);
  for (pthread_mutex_t& lock : locks) pthread_mutex_init(&lock, &kind);
  std::array<pthread_t, 2> threads{};
  for (std::size_t i = 0; i < threads.size(); ++i) pthread_create(&threads[i], nullptr, lock_both, &locks[i]);
  return ready(), pthread_join(threads[0], nullptr);
}

long leave_a_thread_behind() {
  pthread_t thread{};
  pthread_create(
      &thread, nullptr, [](void*) -> void* { _exit(static_cast<int>(wait_for_signal())); }, nullptr);
  pthread_exit(nullptr);
}

long catch_alarm() {
  signal(SIGALRM, [](int) {});
  return wait_for_signal();
}

long forbid_debugging() {
  prctl(PR_SET_DUMPABLE, 0);
  return wait_for_signal();
}

struct Mode {
  std::string_view name;
  long (*block)();
};

constexpr auto modes = std::to_array<Mode>({
    {"sleep", sleep_once},
    {"sleep_until", sleep_until_deadline},
    {"pause", wait_for_signal},
    {"poll", poll_pipe<-1>},
    {"timed_poll", poll_pipe<hour * 1000>},
    {"select", select_pipe},
    {"epoll", wait_in_epoll<-1>},
    {"timed_epoll", wait_in_epoll<hour * 1000>},
    {"sigtimedwait", wait_for_set},
    {"semaphore", wait_for_semaphore<MAP_PRIVATE>},
    {"shared_semaphore", wait_for_semaphore<MAP_SHARED>},
    {"timed_semaphore", wait_for_semaphore_an_hour},
    {"timer", read_timer},
    {"read_fifo", read_fifo},
    {"open_fifo", open_fifo},
    {"full_pipe", write_past_capacity},
    {"waitall", receive_the_rest},
    {"timed_receive", receive_an_hour},
    {"flock", lock_whole_file},
    {"lockf", lock_records},
    {"child", wait_for_child},
    {"vfork", wait_in_vfork},
    {"mutexes", cross_locks<PTHREAD_MUTEX_STALLED>},
    {"robust_mutexes", cross_locks<PTHREAD_MUTEX_ROBUST>},
    {"orphan_thread", leave_a_thread_behind},
    {"alarm", catch_alarm},
    {"secretive", forbid_debugging},
});

}  // namespace

int main(int count, char** arguments) {
  need(count > 1);
  path = arguments[2];
  for (const Mode& mode : modes) {
    if (mode.name == arguments[1]) mode.block();
  }
  return 1;
}
