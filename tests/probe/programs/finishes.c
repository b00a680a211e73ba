/* Healthy scenarios, whose pages are read once they have ended. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

static void send_tag(int tag) { MPI_Send(&token, 1, MPI_INT, peer, tag, WORLD); }

static void post(int source, int tag, MPI_Request* request) {
  static int inbox[4096], used;
  MPI_Irecv(&inbox[used++], 1, MPI_INT, source, tag, WORLD, request);
}

/* Rank 0 sends tag T just T times, and rank 1 takes each tag in another way. */
static void messages(void) {
  static char buffer[4096];
  MPI_Request requests[8];
  MPI_Message message;
  int index, flag = 0, done, indices[8];
  MPI_Sendrecv(&rank, 1, MPI_INT, MPI_PROC_NULL, 9, &token, 1, MPI_INT, MPI_PROC_NULL, 9, WORLD,
               MPI_STATUS_IGNORE);
  if (rank == 0) {
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Bsend(&token, 1, MPI_INT, peer, 1, WORLD);
    for (int i = 0; i < 2; i++) MPI_Isend(&token, 1, MPI_INT, peer, 2, WORLD, &requests[i]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Send_init(&token, 1, MPI_INT, peer, 3, WORLD, requests);
    for (int i = 0; i < 3; i++) MPI_Start(requests), MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Request_free(requests);
    for (int tag = 4; tag <= 7; tag++)
      for (int i = 0; i < tag; i++) send_tag(tag);
    return;
  }
  MPI_Recv(&token, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
  for (int i = 0; i < 2; i++) post(MPI_ANY_SOURCE, MPI_ANY_TAG, &requests[i]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Recv_init(&token, 1, MPI_INT, MPI_ANY_SOURCE, 3, WORLD, requests);
  for (int i = 0; i < 3; i++) MPI_Startall(1, requests), MPI_Wait(requests, MPI_STATUS_IGNORE);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
  MPI_Request_free(requests);
  for (int i = 0; i < 4; i++) {
    MPI_Mprobe(peer, MPI_ANY_TAG, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(&token, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
  }
  for (int i = 0; i < 5; i++) post(MPI_ANY_SOURCE, 5, &requests[i]);
  for (int i = 0; i < 6; i++) MPI_Waitany(5, requests, &index, MPI_STATUS_IGNORE);
  for (int i = 0; i < 6; i++) post(peer, MPI_ANY_TAG, &requests[i]);
  do MPI_Testsome(6, requests, &done, indices, MPI_STATUSES_IGNORE);
  while (done != MPI_UNDEFINED);
  for (int i = 0; i < 7; i++) post(peer, 7, &requests[i]);
  while (!flag) MPI_Testall(7, requests, &flag, MPI_STATUSES_IGNORE);
  post(peer, 8, requests);
  MPI_Cancel(requests);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
  post(MPI_ANY_SOURCE, 8, requests);
  MPI_Cancel(requests);
  MPI_Request_free(requests);
}

static void many_requests(void) {
  static MPI_Request requests[3000];
  for (int i = 0; i < 3000; i++) {
    if (rank == 0) MPI_Isend(&token, 1, MPI_INT, peer, i % 2, WORLD, &requests[i]);
    if (rank == 1) post(MPI_ANY_SOURCE, MPI_ANY_TAG, &requests[i]);
  }
  MPI_Waitall(3000, requests, MPI_STATUSES_IGNORE);
}

/* MPI gives each round the handles that the last one freed. */
static void repeats(void) {
  static MPI_Request requests[600];
  double numbers[3] = {0};
  for (int round = 1; round <= 3; round++) {
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    for (int i = 0; i < 5; i++) {
      if (rank == 0) MPI_Send(&token, 1, MPI_INT, peer, 1, copy);
      if (rank == 1) MPI_Recv(&token, 1, MPI_INT, peer, 1, copy, MPI_STATUS_IGNORE);
      MPI_Barrier(copy);
    }
    if (round < 3) MPI_Comm_free(&copy);
    if (round == 3) MPI_Comm_set_name(copy, "last");
  }
  for (int i = 0; i < 600; i++) {
    if (rank == 0) MPI_Isend(&token, 1, MPI_INT, peer, i % 2, WORLD, &requests[i]);
    if (rank == 1) post(peer, i % 2, &requests[i]);
  }
  for (int i = 0; i < 300; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
  MPI_Waitall(600, requests, MPI_STATUSES_IGNORE);
  for (int length = 2; length <= 3; length++) {
    MPI_Datatype type;
    MPI_Type_contiguous(length, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    for (int count = 0; count < 2; count++) MPI_Bcast(numbers, count, type, 0, WORLD);
    MPI_Type_free(&type);
  }
}

static void collectives(void) {
  double numbers[12] = {0}, gathered[24];
  MPI_Datatype triple;
  MPI_Request request;
  MPI_Type_contiguous(3, MPI_DOUBLE, &triple);
  MPI_Type_commit(&triple);
  MPI_Bcast(numbers, rank == 0 ? 4 : 12, rank == 0 ? triple : MPI_DOUBLE, 1, WORLD);
  MPI_Iallreduce(MPI_IN_PLACE, numbers, 2, MPI_DOUBLE, MPI_SUM, WORLD, &request);
  if (rank == 0) MPI_Gather(MPI_IN_PLACE, -7, MPI_DATATYPE_NULL, gathered, 3, MPI_DOUBLE, 0, WORLD);
  if (rank != 0) MPI_Gather(numbers, 1, triple, NULL, 99, MPI_DATATYPE_NULL, 0, WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Type_free(&triple);
}

/* For 3 ranks. In the last call the root expects more than it is sent, which it survives. */
static void uneven_counts(void) {
  int out[32] = {0}, in[32] = {0}, shares[] = {1, 2, 3}, places[] = {0, 8, 16};
  int mine[] = {rank + 1, rank + 1, rank + 1}, even[] = {rank, rank + 1, rank + 2};
  MPI_Gatherv(rank == 1 ? MPI_IN_PLACE : out, rank == 1 ? 0 : rank + 1, MPI_INT, in,
              rank == 1 ? shares : NULL, places, MPI_INT, 1, WORLD);
  MPI_Scatterv(out, shares, places, MPI_INT, in, rank + 1, MPI_INT, 2, WORLD);
  MPI_Allgatherv(out, rank + 1, MPI_INT, in, shares, places, MPI_INT, WORLD);
  MPI_Reduce_scatter(out, in, shares, MPI_INT, MPI_SUM, WORLD);
  MPI_Alltoallv(out, mine, places, MPI_INT, in, shares, places, MPI_INT, WORLD);
  MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_DATATYPE_NULL, in, even, places, MPI_INT, WORLD);
  MPI_Gatherv(out, 1, MPI_INT, in, shares, places, MPI_INT, 0, WORLD);
}

static MPI_Comm named(MPI_Comm communicator, const char* name) {
  if (communicator != MPI_COMM_NULL) MPI_Comm_set_name(communicator, name);
  return communicator;
}

/* For 4 ranks. */
static void communicators(void) {
  MPI_Comm copy, half, bridge, merged, ring, low, late;
  MPI_Group world, first_three;
  MPI_Request request;
  int members[] = {0, 1, 2}, size = 4, periodic = 1;
  MPI_Comm_dup(WORLD, &copy);
  MPI_Comm_split(named(copy, "copy"), rank % 2, 0, &half);
  MPI_Comm_free(&copy);
  MPI_Intercomm_create(named(half, "half"), 0, WORLD, 1 - rank % 2, 5, &bridge);
  MPI_Intercomm_merge(named(bridge, "bridge"), rank % 2, &merged);
  MPI_Cart_create(named(merged, "merged"), 1, &size, &periodic, 0, &ring);
  MPI_Comm_group(WORLD, &world);
  MPI_Group_incl(world, 3, members, &first_three);
  if (rank < 3) MPI_Comm_create_group(WORLD, first_three, 0, &low), named(low, "low");
  MPI_Comm_create(WORLD, first_three, &low);
  MPI_Comm_idup(named(ring, "ring"), &late, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Barrier(named(late, "late"));
}

static void churn(void) {
  for (int i = 0; i < 6000; i++) {
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    for (int tag = 0; tag < 4; tag++)
      MPI_Sendrecv(&rank, 1, MPI_INT, 0, tag, &token, 1, MPI_INT, 0, tag, copy, MPI_STATUS_IGNORE);
    MPI_Comm_free(&copy);
  }
}

static void new_tags(void) {
  for (int tag = 0; tag < 30000; tag++)
    MPI_Sendrecv(&rank, 1, MPI_INT, 0, tag, &token, 1, MPI_INT, 0, tag, WORLD, MPI_STATUS_IGNORE);
}

static void forgotten_sends(void) {
  MPI_Request request;
  for (int i = 0; i < 40000; i++) MPI_Isend(&rank, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
}

static void hoard(void) {
  MPI_Comm copy;
  for (int i = 0; i < 2000; i++) MPI_Comm_dup(WORLD, &copy);
}

static void windows_and_files(void) {
  int* memory;
  MPI_Win window;
  MPI_File file;
  MPI_Group world, other;
  MPI_Win_allocate(sizeof token, 1, MPI_INFO_NULL, WORLD, &memory, &window);
  MPI_Win_fence(0, window);
  MPI_Put(&rank, 1, MPI_INT, peer, 0, 1, MPI_INT, window);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  MPI_Comm_group(WORLD, &world);
  MPI_Group_incl(world, 1, &peer, &other);
  MPI_Win_post(other, 0, window);
  MPI_Win_start(other, 0, window);
  MPI_Win_complete(window);
  MPI_Win_wait(window);
  MPI_Win_free(&window);
  MPI_File_open(WORLD, getenv("DATA_FILE"), MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, 4 * rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

static void* exchange(void* tag) {
  for (int i = 0; i < 300; i++) {
    MPI_Request requests[2];
    int in;
    MPI_Irecv(&in, 1, MPI_INT, MPI_ANY_SOURCE, (int)(long)tag, WORLD, &requests[0]);
    MPI_Isend(&rank, 1, MPI_INT, 0, (int)(long)tag, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  return NULL;
}

static void threads(void) {
  pthread_t workers[4];
  for (long i = 0; i < 4; i++) pthread_create(&workers[i], NULL, exchange, (void*)i);
  for (int i = 0; i < 4; i++) pthread_join(workers[i], NULL);
}

static int free_inner(MPI_Comm outer, int key, void* inner, void* extra) {
  MPI_Barrier(*(MPI_Comm*)inner);
  return MPI_Comm_free(inner);
}

static void callback(void) {
  static MPI_Comm outer, inner;
  int key;
  MPI_Comm_dup(WORLD, &outer);
  MPI_Comm_dup(WORLD, &inner);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_inner, &key, NULL);
  MPI_Comm_set_attr(outer, key, &inner);
  MPI_Comm_free(&outer);
}

/* The parent leaves by _exit, so only its children could set the page's mark of exit(). */
static void children(void) {
  const pid_t child = fork();
  if (child == 0) exit(0);
  waitpid(child, NULL, 0);
  if (system("exit 3") != 3 << 8) _exit(1);
  MPI_Barrier(WORLD);
  _exit(0);
}

#if MPI_VERSION >= 4
static void mpi_4(void) {
  MPI_Request request;
  MPI_Bcast_c(&token, 1, MPI_INT, 0, WORLD);
  MPI_Barrier_init(WORLD, MPI_INFO_NULL, &request);
  for (int i = 0; i < 3; i++) MPI_Start(&request), MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
}

static void session(void) {
  MPI_Session handle;
  MPI_Group group;
  MPI_Comm communicator;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &handle);
  MPI_Group_from_session_pset(handle, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &communicator);
  MPI_Barrier(named(communicator, "of the session"));
  MPI_Comm_free(&communicator);
  MPI_Group_free(&group);
  exit(MPI_Session_finalize(&handle));
}
#endif

int main(int argc, char** argv) {
#if MPI_VERSION >= 4
  SCENARIO(session);
#endif
  start(strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
  SCENARIO(messages);
  SCENARIO(many_requests);
  SCENARIO(repeats);
  SCENARIO(collectives);
  SCENARIO(uneven_counts);
  SCENARIO(communicators);
  SCENARIO(churn);
  SCENARIO(new_tags);
  SCENARIO(forgotten_sends);
  SCENARIO(hoard);
  SCENARIO(windows_and_files);
  SCENARIO(threads);
  SCENARIO(callback);
  SCENARIO(children);
#if MPI_VERSION >= 4
  SCENARIO(mpi_4);
#endif
  return MPI_Finalize();
}
