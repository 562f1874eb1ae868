/* Rank 1 computes while rank 0 waits in a barrier. Rank 0 prints how long that took. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

static void compute(double seconds)
{
	clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC);

	while (clock() < end)
		for (volatile int i = 0; i < 1000000; i++)
			;
}

int main(int argc, char **argv)
{
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	double start = MPI_Wtime();
	if (rank == 1)
		compute(0.6);
	MPI_Barrier(MPI_COMM_WORLD);
	if (rank == 0)
		printf("%f\n", MPI_Wtime() - start);
	return MPI_Finalize();
}
