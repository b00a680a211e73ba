/* One program holds several scenarios, and its first argument picks one. */
#pragma once

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define SCENARIO(name) \
  if (strcmp(argv[1], #name) == 0) name()

static int rank, peer, token;

static void start(int level) {
  int provided;
  MPI_Init_thread(NULL, NULL, level, &provided);
  MPI_Comm_rank(WORLD, &rank);
  peer = rank ^ 1;
}
