/* A user's own PMPI tool. */
#include <mpi.h>
#include <stdio.h>

int MPI_Barrier(MPI_Comm communicator) {
  puts("tool");
  return PMPI_Barrier(communicator);
}
