! ring.c, for each of the three bindings.
program ring
#if defined(USE_MPI_F08)
  use mpi_f08
  implicit none
  type(MPI_Request) :: request
#elif defined(USE_MPI)
  use mpi
  implicit none
  integer :: request
#else
  implicit none
  include 'mpif.h'
  integer :: request
#endif
  integer :: rank, ranks, i, error, outgoing(100) = 0, incoming(100)
  double precision :: sums(2) = 1

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  do i = 1, 3
    call MPI_Irecv(incoming, 100, MPI_INTEGER, mod(rank + ranks - 1, ranks), 0, MPI_COMM_WORLD, request, error)
    call MPI_Send(outgoing, 100, MPI_INTEGER, mod(rank + 1, ranks), 0, MPI_COMM_WORLD, error)
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  end do
  call MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
  if (rank == 0) print '(i0)', nint(sums(1))
end program
