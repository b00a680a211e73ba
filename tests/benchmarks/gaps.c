// Reads the clock without a pause. On SIGUSR1 it prints the longest gap since the last one, in microseconds.
#include <signal.h>
#include <stdio.h>
#include <time.h>

static volatile sig_atomic_t asked;

static void ask(int number) { asked = number; }

static long microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int main(void) {
  signal(SIGUSR1, ask);
  for (;;) {
    long longest = 0;
    for (long before = microseconds(); !asked;) {
      const long now = microseconds();
      if (!asked && now - before > longest) longest = now - before;
      before = now;
    }
    asked = 0;
    printf("%ld\n", longest);
    fflush(stdout);
  }
}
