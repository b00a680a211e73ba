/* Repeats one kind of call on one rank, for probe_instructions.sh to count. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  int in = 0, out = 0;
  MPI_Request requests[2];
  MPI_Init(&argc, &argv);
  const char* kind = argv[1];
  for (int left = atoi(argv[2]); left > 0; left--) {
    if (strcmp(kind, "barrier") == 0) {
      MPI_Barrier(MPI_COMM_WORLD);
    } else if (strcmp(kind, "allreduce") == 0) {
      MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    } else if (strcmp(kind, "send-recv") == 0) {
      MPI_Send(&out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
      MPI_Recv(&in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
      MPI_Irecv(&in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[0]);
      MPI_Isend(&out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[1]);
      if (strcmp(kind, "waitall") == 0) {
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
      } else {
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
      }
    }
  }
  return MPI_Finalize();
}
