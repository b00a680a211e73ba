// A PMPI library that does one thing to one rank. INJECT holds "FAULT RANK CALL": the fault strikes at that
// rank's first suitable MPI call from that number on, and leaves the file `injected`. In MPI_Finalize each
// rank adds its number of calls to the file `calls`.
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum Call { collective, send };
enum { pause_seconds = 3, slowing_microseconds = 200 };

static char fault[16];
static long first_call;
static long calls;

static void note(const char* path) {
  FILE* file = fopen(path, "a");
  if (file == NULL) abort();
  fprintf(file, "%ld\n", calls);
  fclose(file);
}

static void read_order(void) {
  const char* order = getenv("INJECT");
  int victim = 0;
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (order == NULL || sscanf(order, "%15s %d %ld", fault, &victim, &first_call) != 3 || rank != victim) {
    fault[0] = '\0';
  }
}

// Each fault strikes once.
static bool strikes(const char* name) {
  if (strcmp(fault, name) != 0) return false;
  fault[0] = '\0';
  note("injected");
  return true;
}

// Returns whether the call is to be left out.
static bool inject(enum Call call, MPI_Comm comm) {
  if (calls++ == 0) read_order();
  int size = 0;
  PMPI_Comm_size(comm, &size);
  if (calls < first_call || size == 1) return false;
  if (strcmp(fault, "slow") == 0) usleep(slowing_microseconds);
  if (strikes("pause")) sleep(pause_seconds);
  if (strikes("stop")) raise(SIGSTOP);
  if (strikes("kill")) raise(SIGKILL);
  for (volatile bool looping = strikes("loop"); looping;) {
  }
  return strikes(call == collective ? "skip" : "lose");
}

int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return inject(collective, comm) ? MPI_SUCCESS : PMPI_Allreduce(in, out, count, type, op, comm);
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  return inject(collective, comm) ? MPI_SUCCESS : PMPI_Bcast(data, count, type, root, comm);
}

int MPI_Barrier(MPI_Comm comm) { return inject(collective, comm) ? MPI_SUCCESS : PMPI_Barrier(comm); }

int MPI_Send(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  return PMPI_Send(data, count, type, inject(send, comm) ? MPI_PROC_NULL : to, tag, comm);
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request* request) {
  return PMPI_Isend(data, count, type, inject(send, comm) ? MPI_PROC_NULL : to, tag, comm, request);
}

int MPI_Finalize(void) {
  note("calls");
  return PMPI_Finalize();
}

// Open MPI's Fortran bindings go past the C names, so CP2K needs these.
typedef MPI_Fint* Ref;
void pmpi_allreduce_(Ref in, Ref out, Ref count, Ref type, Ref op, Ref comm, Ref error);
void pmpi_bcast_(Ref data, Ref count, Ref type, Ref root, Ref comm, Ref error);
void pmpi_isend_(Ref data, Ref count, Ref type, Ref to, Ref tag, Ref comm, Ref request, Ref error);

void mpi_allreduce_(Ref in, Ref out, Ref count, Ref type, Ref op, Ref comm, Ref error) {
  *error = MPI_SUCCESS;
  if (!inject(collective, PMPI_Comm_f2c(*comm))) pmpi_allreduce_(in, out, count, type, op, comm, error);
}

void mpi_bcast_(Ref data, Ref count, Ref type, Ref root, Ref comm, Ref error) {
  *error = MPI_SUCCESS;
  if (!inject(collective, PMPI_Comm_f2c(*comm))) pmpi_bcast_(data, count, type, root, comm, error);
}

void mpi_isend_(Ref data, Ref count, Ref type, Ref to, Ref tag, Ref comm, Ref request, Ref error) {
  MPI_Fint peer = inject(send, PMPI_Comm_f2c(*comm)) ? MPI_PROC_NULL : *to;
  pmpi_isend_(data, count, type, &peer, tag, comm, request, error);
}

void mpi_finalize_(Ref error) { *error = MPI_Finalize(); }
