// Prints the nanoseconds for one round of a ping-pong, an Allreduce and a burst of messages, on two ranks.
#include <mpi.h>
#include <stdio.h>

enum { burst = 64, batches = 15 };

static int rank;

static void ping_pong(void) {
  if (rank == 0) MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  MPI_Recv(NULL, 0, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

static void allreduce(void) {
  const double mine = rank;
  double sum = 0;
  MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void message_rate(void) {
  static double words[burst];
  static MPI_Status statuses[burst];
  MPI_Request requests[burst];
  for (int i = 0; i < burst; ++i) {
    if (rank == 0) MPI_Isend(&words[i], 1, MPI_DOUBLE, 1, 1, MPI_COMM_WORLD, &requests[i]);
    if (rank == 1) MPI_Irecv(&words[i], 1, MPI_DOUBLE, 0, 1, MPI_COMM_WORLD, &requests[i]);
  }
  MPI_Waitall(burst, requests, statuses);
  ping_pong();
}

// The best batch is the one that the rest of the machine disturbed least.
static void report(const char* name, void (*round)(void), int rounds) {
  double best = 1e9;
  for (int batch = 0; batch < batches; ++batch) {
    const double start = MPI_Wtime();
    for (int i = 0; i < rounds; ++i) round();
    const double took = MPI_Wtime() - start;
    if (took < best) best = took;
  }
  if (rank == 0) printf("%s %.1f\n", name, best / rounds * 1e9);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  report("ping-pong", ping_pong, 5000);
  report("allreduce", allreduce, 5000);
  report("message-rate", message_rate, 200);
  return MPI_Finalize();
}
