"""The ways ring, bad_rank and quick of tests/programs/trouble.c, through mpi4py."""
import sys

import mpi4py

# By default an error is an exception, after which the rank waits for the others in MPI_Finalize.
mpi4py.rc.errors = "fatal"
from mpi4py import MPI

world = MPI.COMM_WORLD
way = sys.argv[1]
world.Barrier()
if way == "ring":
    world.Ssend(b"x", (world.rank + 1) % world.size, 1)
if way == "bad_rank" and world.rank == 2:
    world.Send(b"x", world.size + 5, 0)
world.Barrier()
