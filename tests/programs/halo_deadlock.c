// Pairs of ranks swap halos. At step 3, ranks 0 and 1 both receive first; the rest wait in the reduction.
#include <mpi.h>
#include <stdio.h>

static void swap_halo(int rank, int step) {
  const int peer = rank ^ 1;
  double mine = rank;
  double theirs = 0;
  if (rank % 2 == 0 || (rank == 1 && step == 3)) {
    MPI_Recv(&theirs, 1, MPI_DOUBLE, peer, step, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(&mine, 1, MPI_DOUBLE, peer, step, MPI_COMM_WORLD);
  } else {
    MPI_Send(&mine, 1, MPI_DOUBLE, peer, step, MPI_COMM_WORLD);
    MPI_Recv(&theirs, 1, MPI_DOUBLE, peer, step, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

static double residual(int step) {
  double worst = 1.0 / step;
  MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return worst;
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = 1; step <= 10; ++step) {
    swap_halo(rank, step);
    const double left = residual(step);
    if (rank == 0) printf("step %d, residual %.3f\n", step, left);
    fflush(stdout);
  }
  return MPI_Finalize();
}
