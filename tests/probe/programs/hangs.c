/* Scenarios that never end, whose pages are read while they hang. */
#include <unistd.h>

#include "scenario.h"

static void waits(void) {
  MPI_Request requests[3] = {MPI_REQUEST_NULL};
  double numbers[5];
  if (rank == 0) MPI_Recv(numbers, 5, MPI_DOUBLE, MPI_ANY_SOURCE, 77, WORLD, MPI_STATUS_IGNORE);
  MPI_Issend(&token, 1, MPI_INT, peer, 3, WORLD, &requests[1]);
  MPI_Ibarrier(WORLD, &requests[2]);
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
}

/* Besides what it polls in vain, it keeps finding a message that it never receives. */
static void polls(void) {
  MPI_Request request, unread, null = MPI_REQUEST_NULL;
  int flag;
  MPI_Barrier(WORLD);
  MPI_Isend(&rank, 1, MPI_INT, 0, 9, WORLD, &unread);
  MPI_Probe(0, 9, WORLD, MPI_STATUS_IGNORE);
  MPI_Irecv(&token, 1, MPI_INT, 0, 3, WORLD, &request);
  for (;;) {
    MPI_Iprobe(0, 1, WORLD, &flag, MPI_STATUS_IGNORE);
    MPI_Iprobe(0, 2, WORLD, &flag, MPI_STATUS_IGNORE);
    MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    MPI_Iprobe(0, 9, WORLD, &flag, MPI_STATUS_IGNORE);
    MPI_Test(&null, &flag, MPI_STATUS_IGNORE);
    MPI_Wtime();
  }
}

static void holds_lock(void) {
  int* memory;
  MPI_Win window;
  MPI_Win_allocate(sizeof token, 1, MPI_INFO_NULL, WORLD, &memory, &window);
  MPI_Win_lock_all(0, window);
  MPI_Win_unlock_all(window);
  MPI_Barrier(WORLD);
  if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  for (;;) pause();
}

int main(int argc, char** argv) {
  start(MPI_THREAD_FUNNELED);
  SCENARIO(waits);
  SCENARIO(polls);
  SCENARIO(holds_lock);
  return 1;
}
