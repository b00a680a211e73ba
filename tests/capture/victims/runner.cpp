// runner MODE keeps busy, and aborts at any EINTR or short transfer. It counts its rounds in its name.
#include <pthread.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string_view>

#include "ready.h"

namespace {

std::array<char, 32 << 20> source;
std::array<char, 32 << 20> target;
std::array<int, 2> ends;
std::atomic<int> signals_caught;

void need(bool condition) {
  if (!condition) std::abort();
}

void count_round() {
  static unsigned int rounds = 0;
  std::array<char, 16> name{};
  std::snprintf(name.data(), name.size(), "%u", ++rounds);
  prctl(PR_SET_NAME, name.data());
}

[[noreturn]] void spin() {
  ready();
  for (volatile int turn = 0;;) turn = 1 - turn;
}

[[noreturn]] void read_clock() {
  ready();
  for (timespec now{};;) clock_gettime(CLOCK_MONOTONIC, &now);
}

[[noreturn]] void copy_memory() {
  ready();
  for (;;) std::memcpy(target.data(), source.data(), source.size() - signals_caught);
}

// This call fails at any stop.
[[noreturn]] void dip_into_epoll() {
  const int waiter = epoll_create1(0);
  for (epoll_event event{};; count_round()) need(epoll_wait(waiter, &event, 1, 1) == 0);
}

[[noreturn]] void stream() {
  need(pipe(ends.data()) == 0);
  pthread_t reader{};
  pthread_create(
      &reader, nullptr,
      [](void*) -> void* {
        for (;;) need(read(ends[0], target.data(), target.size()) > 0);
      },
      nullptr);
  for (;; count_round()) need(write(ends[1], source.data(), source.size()) == std::ssize(source));
}

// A signal that a tracer swallows would leave the count behind.
[[noreturn]] void signal_itself() {
  signal(SIGUSR1, [](int) { signals_caught = 1; });
  for (;; count_round()) {
    raise(SIGUSR1);
    need(signals_caught.exchange(0) == 1);
  }
}

// Its main thread is nearly always asleep with no timeout, yet it is at work.
[[noreturn]] void serve() {
  need(pipe(ends.data()) == 0);
  pthread_t client{};
  pthread_create(
      &client, nullptr,
      [](void*) -> void* {
        for (;; usleep(1000)) need(write(ends[1], "x", 1) == 1);
      },
      nullptr);
  for (;; count_round()) need(read(ends[0], target.data(), 1) == 1);
}

}  // namespace

int main(int count, char** arguments) {
  need(count > 1);
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  const std::string_view mode = arguments[1];
  if (mode == "spin") spin();
  if (mode == "clock") read_clock();
  if (mode == "copy") copy_memory();
  if (mode == "epoll") dip_into_epoll();
  if (mode == "stream") stream();
  if (mode == "signals") signal_itself();
  if (mode == "serve") serve();
  return 1;
}
