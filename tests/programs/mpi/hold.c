/*
 * Rank R holds 100 (R + 1) MiB, and the others wait for rank 0 at a barrier.
 *
 *     hold [abort|crash]   rank 1 does that instead
 */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (argc > 1 && rank == 1 && strcmp(argv[1], "abort") == 0)
		MPI_Abort(MPI_COMM_WORLD, 7);
	if (argc > 1 && rank == 1) {
		signal(SIGSEGV, SIG_DFL);
		raise(SIGSEGV);
	}

	size_t size = argc > 1 ? 1 : (size_t)(rank + 1) * 100 << 20;
	volatile char *held = malloc(size);
	for (size_t at = 0; held && at < size; at += 4096)
		held[at] = 1;
	MPI_Barrier(MPI_COMM_WORLD);
	if (rank == 0)
		usleep(500000);
	MPI_Barrier(MPI_COMM_WORLD);
	printf("rank %d\n", rank);
	MPI_Finalize();
	free((void *)held);
	return 0;
}
