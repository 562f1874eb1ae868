/* For three ranks: calls whose bytes are known, with nothing valid in the arguments MPI ignores. */
#include <mpi.h>
#include <setjmp.h>
#include <stddef.h>

#define WORLD MPI_COMM_WORLD
#define NO_TYPE MPI_DATATYPE_NULL

/* NOLINTBEGIN(performance-no-int-to-ptr, clang-analyzer-optin.mpi.MPI-Checker) */

static int rank, out[256], in[256];
static const int counts[] = { 1, 2, 3 }, places[] = { 0, 16, 32 };

static void point_to_point(void)
{
	int next = (rank + 1) % 3, previous = (rank + 2) % 3;
	MPI_Datatype strided;
	MPI_Request requests[2];
	MPI_Status statuses[2];

	MPI_Ssend(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD);
	MPI_Type_vector(5, 1, 4, MPI_INT, &strided);
	MPI_Type_commit(&strided);
	MPI_Sendrecv(out, 2, strided, next, 0, in, 99, MPI_INT, previous, 0, WORLD, statuses);
	MPI_Type_free(&strided);

	/* The second time, each request may get the handle that the other had. */
	for (int i = 0; i < 2; i++) {
		MPI_Send_init(out, 7, MPI_INT, next, 0, WORLD, &requests[0]);
		MPI_Recv_init(in, 7, MPI_INT, previous, 0, WORLD, &requests[1]);
		for (int j = 0; j < 2; j++) {
			MPI_Startall(2, requests);
			MPI_Waitall(2, requests, statuses);
		}
		MPI_Request_free(&requests[0]);
		MPI_Request_free(&requests[1]);
	}
#if MPI_VERSION >= 4
	MPI_Allreduce_c(out, in, 3, MPI_INT, MPI_SUM, WORLD);
	MPI_Allgatherv_c(MPI_IN_PLACE, 0, NO_TYPE, in, (MPI_Count[]){ 1, 2, 3 },
			 (MPI_Aint[]){ 0, 16, 32 }, MPI_INT, WORLD);
#endif
}

static void collectives(void)
{
	const MPI_Datatype types[] = { MPI_CHAR, MPI_SHORT, MPI_INT };
	const MPI_Datatype own_type[] = { types[rank], types[rank], types[rank] };
	const int own_count[] = { counts[rank], counts[rank], counts[rank] };

	MPI_Bcast(out, 10, MPI_INT, 1, WORLD);
	if (rank == 1) {
		MPI_Gather(MPI_IN_PLACE, 99, NO_TYPE, in, 2, MPI_INT, 1, WORLD);
		MPI_Gatherv(MPI_IN_PLACE, 99, NO_TYPE, in, counts, places, MPI_INT, 1, WORLD);
		MPI_Scatter(out, 2, MPI_INT, MPI_IN_PLACE, 99, NO_TYPE, 1, WORLD);
		MPI_Scatterv(out, counts, places, MPI_INT, in, 2, MPI_INT, 1, WORLD);
	} else {
		MPI_Gather(out, 2, MPI_INT, NULL, 99, NO_TYPE, 1, WORLD);
		MPI_Gatherv(out, counts[rank], MPI_INT, NULL, NULL, NULL, NO_TYPE, 1, WORLD);
		MPI_Scatter(NULL, 99, NO_TYPE, in, 2, MPI_INT, 1, WORLD);
		MPI_Scatterv(NULL, NULL, NULL, NO_TYPE, in, counts[rank], MPI_INT, 1, WORLD);
	}
	MPI_Allgatherv(MPI_IN_PLACE, 99, NO_TYPE, in, counts, places, MPI_INT, WORLD);
	MPI_Alltoall(MPI_IN_PLACE, 99, NO_TYPE, in, 2, MPI_INT, WORLD);
	MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, NO_TYPE, in, (int[]){ 4, 4, 4 }, places, MPI_INT,
		      WORLD);
	MPI_Alltoallw(out, counts, places, types, in, own_count, places, own_type, WORLD);
	MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
}

/* Rank 0 is the root, rank 1 is in its group, and rank 2 is the other group. */
static void between_groups(void)
{
	int root = (int[]){ MPI_ROOT, MPI_PROC_NULL, 0 }[rank];
	MPI_Comm group, inter;
	MPI_Request request;

	MPI_Comm_split(WORLD, rank / 2, rank, &group);
	MPI_Intercomm_create(group, 0, WORLD, rank < 2 ? 2 : 0, 0, &inter);
	MPI_Ibcast(out, 5, MPI_INT, root, inter, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_Reduce(out, in, 5, MPI_INT, MPI_SUM, root, inter);
	MPI_Ialltoall(out, 1, MPI_INT, in, 1, MPI_INT, inter, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	MPI_Comm_free(&inter);
	MPI_Comm_free(&group);
}

static void neighbors(void)
{
	MPI_Comm line;

	MPI_Cart_create(WORLD, 1, (int[]){ 3 }, (int[]){ 0 }, 0, &line);
	MPI_Neighbor_alltoall(out, 2, MPI_INT, in, 2, MPI_INT, line);
	MPI_Comm_free(&line);
}

static void one_sided(void)
{
	MPI_Win window;
	void *memory;

	MPI_Win_allocate(1024, sizeof(int), MPI_INFO_NULL, WORLD, &memory, &window);
	MPI_Win_fence(0, window);
	MPI_Put(out, 6, MPI_INT, (rank + 1) % 3, 0, 6, MPI_INT, window);
	MPI_Get(in, 6, MPI_INT, MPI_PROC_NULL, 0, 6, MPI_INT, window);
	MPI_Get_accumulate(NULL, 0, NO_TYPE, in, 2, MPI_INT, rank, 64, 2, MPI_INT, MPI_NO_OP,
			   window);
	MPI_Win_fence(0, window);
	MPI_Win_free(&window);
}

static void files(void)
{
	MPI_File file;

	MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
	MPI_File_write_at_all(file, 32 * rank, out, 8, MPI_INT, MPI_STATUS_IGNORE);
	MPI_File_read(file, in, 4, MPI_INT, MPI_STATUS_IGNORE);
	MPI_File_close(&file);
}

static jmp_buf escape;

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static void leave(MPI_Comm *comm, int *error, ...)
{
	(void)comm, (void)error;
	longjmp(escape, 1);
}

static int errors(void)
{
	MPI_Errhandler handler;

	MPI_Comm_create_errhandler(leave, &handler);
	MPI_Comm_set_errhandler(WORLD, handler);
	MPI_Errhandler_free(&handler);
	if (setjmp(escape) == 0)
		MPI_Bsend(out, 1, MPI_INT, 99, 0, WORLD);
	MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
	return MPI_Rsend(out, 1, NO_TYPE, 0, 0, WORLD) == MPI_SUCCESS;
}

int main(void)
{
	MPI_Init(NULL, NULL);
	MPI_Comm_rank(WORLD, &rank);
	point_to_point();
	collectives();
	between_groups();
	neighbors();
	one_sided();
	files();
	int status = errors();
	MPI_Finalize();
	return status;
}

/* NOLINTEND(performance-no-int-to-ptr, clang-analyzer-optin.mpi.MPI-Checker) */
