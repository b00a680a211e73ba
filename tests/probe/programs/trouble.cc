// The ways ring, bad_rank and quick of tests/programs/trouble.c, in C++.
#include <mpi.h>

#include <string>

int main(int argc, char** argv) {
  const std::string way = argc > 1 ? argv[1] : "quick";
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Barrier(MPI_COMM_WORLD);
  if (way == "ring") MPI_Ssend(&rank, 1, MPI_INT, (rank + 1) % size, 1, MPI_COMM_WORLD);
  if (way == "bad_rank" && rank == 2) MPI_Send(&rank, 1, MPI_INT, size + 5, 0, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
