"""mpi4py's own ways: pickled messages by matched probes, and an error as an exception."""
from mpi4py import MPI

world = MPI.COMM_WORLD
request = world.isend({"answer": 42}, 0, 3)
print(world.recv())
request.wait()
try:
    world.Send(b"x", 7)
except MPI.Exception as error:
    print(error.Get_error_string())
world.Barrier()
