// trouble NAME [SECONDS]: four ranks that hang, fail or only seem to, in the way that NAME says.
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank;
static int size;
static int seconds;
static int value;

static void receive(int from, int tag) { MPI_Recv(&value, 1, MPI_INT, from, tag, WORLD, MPI_STATUS_IGNORE); }
static void send_to(int to, int tag) { MPI_Send(&value, 1, MPI_INT, to, tag, WORLD); }
static void reduce(void) { MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, WORLD); }

static void compute(void) {
  for (const time_t end = time(NULL) + seconds; time(NULL) < end;) continue;
}

// Hangs.

static void ring(void) { MPI_Ssend(&value, 1, MPI_INT, (rank + 1) % size, 1, WORLD); }

static void unstarted_send(void) {
  int in = 0;
  MPI_Request both[2];
  MPI_Recv_init(&in, 1, MPI_INT, (rank + size - 1) % size, 2, WORLD, &both[0]);
  MPI_Send_init(&value, 1, MPI_INT, (rank + 1) % size, 2, WORLD, &both[1]);
  for (int step = 0; step < 5; ++step) {
    MPI_Startall(rank == 2 && step == 3 ? 1 : 2, both);
    MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
    reduce();
  }
}

static void skipped_split(void) {
  MPI_Comm half;
  if (rank != 3) MPI_Comm_split(WORLD, rank % 2, rank, &half);
}

static void other_root(void) { MPI_Bcast(&value, 1, MPI_INT, rank == 1 ? 2 : 1, WORLD); }

static void kept_lock(void) {
  int* slots = NULL;
  MPI_Win window;
  MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &slots, &window);
  if (rank == 1) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    send_to(2, 3);
    receive(2, 4);
  } else if (rank == 2) {
    receive(1, 3);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    MPI_Put(&value, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
    MPI_Win_unlock(1, window);
  }
}

static void early_finalize(void) {
  if (rank == 2) exit(MPI_Finalize());
}

static void frozen(void) {
  if (rank == 1) raise(SIGSTOP);
}

static void relocked(void) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  for (int times = 0; rank == 3 && times < 2; ++times) pthread_mutex_lock(&lock);
}

static void file_lock(void) {
  const int file = open("results.lock", O_CREAT | O_RDWR, 0600);
  if (rank == 0) flock(file, LOCK_EX);
  reduce();
  if (rank == 1) flock(file, LOCK_EX);
}

static void endless(void) {
  for (volatile int turns = 0; rank == 2; ++turns) continue;
}

// Failures, and ends that are none.

static void segfault(void) {
  if (rank == 3) *(volatile int*)(size_t)value = 1;
}

static void killed(void) {
  if (rank == 1) raise(SIGKILL);
}

static void bad_rank(void) {
  if (rank == 2) send_to(size + 5, 0);
}

static void gives_up(void) {
  if (rank == 1) MPI_Abort(WORLD, 3);
}

static void exits(void) {
  if (rank == 1) exit(3);
}

// Healthy.

static void quick(void) {}

static void handled_error(void) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  bad_rank();
}

static void slow_root(void) {
  if (rank == 0) compute();
}

static void slow_sum(void* in, void* out, int* count, MPI_Datatype* type) {
  (void)in, (void)out, (void)count, (void)type;
  compute();
  seconds = 0;
}

static void slow_reduction(void) {
  int sum = 0;
  MPI_Op operation;
  MPI_Op_create(slow_sum, 1, &operation);
  MPI_Reduce(&value, &sum, 1, MPI_INT, operation, 0, WORLD);
}

static void* send_late(void* unused) {
  const int token = 0;
  sleep(seconds);
  MPI_Send(&token, 1, MPI_INT, (rank + 1) % size, 5, WORLD);
  return unused;
}

static void late_thread(void) {
  pthread_t sender;
  pthread_create(&sender, NULL, send_late, NULL);
  receive((rank + size - 1) % size, 5);
  pthread_join(sender, NULL);
}

static void leave(int signal_number) { _exit(signal_number == SIGALRM ? 0 : 1); }

static void own_alarm(void) {
  signal(SIGALRM, leave);
  alarm(seconds);
  ring();
}

// Makes progress for ever and leaves the CPUs free, however many ranks there are.
static void dawdles(void) {
  for (;; sleep(1)) MPI_Barrier(MPI_COMM_SELF);
}

#define WAY(name) {#name, name}

static const struct {
  const char* name;
  void (*run)(void);
} ways[] = {WAY(ring),          WAY(unstarted_send), WAY(skipped_split),  WAY(other_root),
            WAY(kept_lock),     WAY(early_finalize), WAY(frozen),         WAY(relocked),
            WAY(file_lock),     WAY(endless),        WAY(segfault),       WAY(killed),
            WAY(bad_rank),      WAY(gives_up),       WAY(exits),          WAY(quick),
            WAY(handled_error), WAY(slow_root),      WAY(slow_reduction), WAY(late_thread),
            WAY(own_alarm),     WAY(dawdles)};

int main(int argc, char** argv) {
  size_t way = 0;
  while (argc > 1 && way < sizeof ways / sizeof *ways && strcmp(ways[way].name, argv[1]) != 0) ++way;
  if (argc < 2 || way == sizeof ways / sizeof *ways) return 2;
  seconds = argc > 2 ? atoi(argv[2]) : 0;
  int level = 0;
  MPI_Init_thread(&argc, &argv, ways[way].run == late_thread ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &level);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  reduce();
  ways[way].run();
  reduce();
  return MPI_Finalize();
}
