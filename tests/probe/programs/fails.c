/* Errors and signals, some fatal and some survived. */
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "scenario.h"

static void bad_rank(void) { MPI_Send(&token, 1, MPI_INT, 42, 6, WORLD); }

static void bad_type(void) { MPI_Bcast(&token, 1, MPI_DATATYPE_NULL, 0, WORLD); }

static void unwrapped(void) { MPI_Comm_size(MPI_COMM_NULL, &token); }

static void leak(void) {
  for (MPI_Comm copy;;) MPI_Comm_dup(WORLD, &copy);
}

static void handled(void) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  bad_rank();
  bad_type();
  MPI_Barrier(WORLD);
}

static jmp_buf escape;
static void jump_out(MPI_Comm* communicator, int* code, ...) { longjmp(escape, 1); }

static void jumps(void) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(jump_out, &handler);
  MPI_Comm_set_errhandler(WORLD, handler);
  if (setjmp(escape) == 0) MPI_Send(&token, 1, MPI_INT, 42, 6, WORLD);
  MPI_Barrier(WORLD);
}

static void aborts(void) { MPI_Abort(WORLD, 7); }

static void segfault(void) { *(volatile int*)24 = 1; }

static void crash_after_error(void) {
  atexit(segfault);
  bad_rank();
}

static void assertion(void) { abort(); }

static int descend(volatile char* above) {
  volatile char frame[512] = {above[0]};
  return descend(frame) + frame[1];
}

static void overflow(void) {
  const struct rlimit small = {1 << 20, 1 << 20};
  setrlimit(RLIMIT_STACK, &small);
  descend("");
}

static char* guarded;
static void unguard(int number) { mprotect(guarded, 4096, PROT_READ | PROT_WRITE); }

/* It leaves with no further MPI call, which would clear the signal by itself. */
static void pager(void) {
  guarded = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *(volatile char*)guarded = 1;
  _exit(0);
}

static void leave(int number) { _exit(9); }

static void later_handler(void) {
  signal(SIGSEGV, leave);
  segfault();
}

int main(int argc, char** argv) {
  const struct rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  if (strcmp(argv[1], "pager") == 0) signal(SIGSEGV, unguard);
  start(MPI_THREAD_SINGLE);
  SCENARIO(bad_rank);
  SCENARIO(crash_after_error);
  SCENARIO(bad_type);
  SCENARIO(unwrapped);
  SCENARIO(leak);
  SCENARIO(handled);
  SCENARIO(jumps);
  SCENARIO(aborts);
  SCENARIO(segfault);
  SCENARIO(assertion);
  SCENARIO(overflow);
  SCENARIO(pager);
  SCENARIO(later_handler);
  return MPI_Finalize();
}
