! One collective through each Fortran binding, and then one on a handle that is no communicator.
subroutine by_header()
  include 'mpif.h'
  integer :: error
  call MPI_Barrier(MPI_COMM_WORLD, error)
end subroutine

subroutine by_modern_module()
  use mpi_f08
  call MPI_Barrier(MPI_COMM_WORLD)
end subroutine

program bindings
  use mpi
  integer :: error
  double precision :: part(4) = 1, total(4)
  call MPI_Init(error)
  call by_header()
  call by_modern_module()
  call MPI_Allreduce(part, total, 4, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Allreduce(part, total, 4, MPI_DOUBLE_PRECISION, MPI_SUM, 987654321, error)
  call MPI_Finalize(error)
end program
