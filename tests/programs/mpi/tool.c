/* A user's own profiling tool. */
#include <mpi.h>
#include <stdio.h>

static int sends;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
	sends++;
	return PMPI_Send(buffer, count, type, to, tag, comm);
}

int MPI_Finalize(void)
{
	fprintf(stderr, "the tool saw %d sends\n", sends);
	return PMPI_Finalize();
}
