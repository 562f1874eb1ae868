/*
 * Each rank sends 400 bytes to the next, three times, and then sums two doubles.
 * Usage: ring [STATUS [SECONDS that the last rank is late for MPI_Finalize]]
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int rank, size, out[100] = { 0 }, in[100];
	double ones[2] = { 1, 1 }, sums[2];

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	for (int i = 0; i < 3; i++) {
		MPI_Request request;
		MPI_Irecv(in, 100, MPI_INT, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &request);
		MPI_Send(out, 100, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
	}
	MPI_Allreduce(ones, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
	if (argc > 2 && rank == size - 1)
		sleep(strtol(argv[2], NULL, 10));
	MPI_Finalize();
	if (rank == 0)
		printf("%.0f\n", sums[0]);
	return argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
}
