/* Looks for MPI, as libraries that can do without it do. */
#include <errno.h>
#include <stdio.h>

extern int MPI_Init(int*, char***) __attribute__((weak));
extern int PMPI_Initialized(int*) __attribute__((weak));

int main(void) {
  printf("errno %d, %s\n", errno, MPI_Init != NULL || PMPI_Initialized != NULL ? "MPI" : "no MPI");
  return 0;
}
