// Makes Open MPI's waiting ranks sleep where they would spin, so that they can outnumber the cores.
#include <sched.h>
#include <unistd.h>

int sched_yield(void) { return usleep(300); }
