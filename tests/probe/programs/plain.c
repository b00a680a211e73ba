/* Two barriers, one of them through a pointer. It is built and loaded in many ways. */
#include <mpi.h>
#include <stdio.h>

static int (*volatile barrier)(MPI_Comm) = MPI_Barrier;

int main(void) {
  MPI_Init(NULL, NULL);
  MPI_Barrier(MPI_COMM_WORLD);
  barrier(MPI_COMM_WORLD);
  puts("done");
  return MPI_Finalize();
}
