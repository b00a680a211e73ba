! The ways ring, bad_rank and quick of tests/programs/trouble.c. BINDING is the line that brings in MPI.
program trouble
  BINDING
  integer :: rank, ranks, error
  character(16) :: way
  call get_command_argument(1, way)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  if (way == 'ring') call MPI_Ssend(rank, 1, MPI_INTEGER, mod(rank + 1, ranks), 1, MPI_COMM_WORLD, error)
  if (way == 'bad_rank' .and. rank == 2) call MPI_Send(rank, 1, MPI_INTEGER, ranks + 5, 0, MPI_COMM_WORLD, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
end program
