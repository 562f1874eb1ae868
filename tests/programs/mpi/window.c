/* All ranks of a node read one shared window of 400 MiB, and keep it for a second. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	MPI_Aint size = 400 << 20;
	MPI_Win window;
	char *base;
	int rank, unit;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Win_allocate_shared(rank ? 0 : size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
	MPI_Win_shared_query(window, 0, &size, &unit, &base);
	if (rank == 0)
		memset(base, 1, size);
	MPI_Barrier(MPI_COMM_WORLD);
	for (MPI_Aint at = 0; at < size; at += 4096)
		(void)((volatile char *)base)[at];
	MPI_Barrier(MPI_COMM_WORLD);
	sleep(1);
	MPI_Win_free(&window);
	return MPI_Finalize();
}
