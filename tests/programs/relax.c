// relax STEPS [RANK]: reduces so many times. That rank, if given, stops itself halfway, as on a frozen node.
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int steps = atoi(argv[1]);
  int sum = 0;
  for (int step = 0; step < steps; ++step) {
    if (argc > 2 && rank == atoi(argv[2]) && step == steps / 2) raise(SIGSTOP);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
  if (rank == 0) printf("sum %d\n", sum);
  return MPI_Finalize();
}
