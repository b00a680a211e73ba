/* Repeats each kind of call that it is given, on one rank, for probe_instructions.sh to count. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static void repeat(const char* kind, int rounds) {
  int in = 0, out = 0;
  MPI_Request requests[2];
  for (int left = rounds; left > 0; left--) {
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
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  for (int kind = 2; kind < argc; kind++) repeat(argv[kind], atoi(argv[1]));
  return MPI_Finalize();
}
