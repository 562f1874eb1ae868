/*
 * The bytes of a call are the data that the calling rank gives it to send: the size of its send
 * buffer, without gaps, however many ranks get a copy. Receiving counts nothing, so that a sum over
 * ranks has each message once. One-sided and file calls have no partner to count for them, and
 * count what they ask to move in either direction. A persistent request counts at each start.
 *
 * An argument that MPI ignores on this rank may hold anything, so none is read until it is known to
 * be significant.
 */
#include "config.h"

#include "libpreload/modules/mpi/backend/entry.h"
#include "libpreload/modules/mpi/backend/persistent.h"

#include <mpi.h>
#include <string.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): the words were pointers to begin with */

static bool has(const struct mpi_call *call, enum mpi_argument which)
{
	return strchr(call->function->signature, which) != NULL;
}

static word get(const struct mpi_call *call, enum mpi_argument which)
{
	const char *signature = call->function->signature;

	return call->arguments[strchr(signature, which) - signature];
}

static MPI_Comm comm_of(const struct mpi_call *call)
{
	return (MPI_Comm)get(call, ARG_COMM);
}

static bool in_place(const struct mpi_call *call)
{
	return has(call, ARG_BUFFER) && (void *)get(call, ARG_BUFFER) == MPI_IN_PLACE;
}

static MPI_Count count_for(const struct mpi_call *call, int rank)
{
	enum mpi_argument one = in_place(call) ? ARG_RECEIVE_COUNT : ARG_COUNT;
	enum mpi_argument each = in_place(call) ? ARG_RECEIVE_COUNTS : ARG_COUNTS;
	bool large = call->function->large;

	if (has(call, one))
		return large ? (MPI_Count)get(call, one) : (int)get(call, one);
	if (has(call, each))
		return large ? ((const MPI_Count *)get(call, each))[rank]
			     : ((const int *)get(call, each))[rank];
	return 1;
}

static MPI_Datatype type_for(const struct mpi_call *call, int rank)
{
	enum mpi_argument one = in_place(call) ? ARG_RECEIVE_TYPE : ARG_TYPE;
	enum mpi_argument each = in_place(call) ? ARG_RECEIVE_TYPES : ARG_TYPES;

	return has(call, one) ? (MPI_Datatype)get(call, one)
			      : ((const MPI_Datatype *)get(call, each))[rank];
}

static uint64_t size_of(MPI_Count count, MPI_Datatype type)
{
	MPI_Count size;

	if (count <= 0 || type == MPI_DATATYPE_NULL ||
	    PMPI_Type_size_x(type, &size) != MPI_SUCCESS || size < 0)
		return 0;
	return (uint64_t)count * (uint64_t)size;
}

static uint64_t block_for(const struct mpi_call *call, int rank)
{
	return size_of(count_for(call, rank), type_for(call, rank));
}

/* The sum of the blocks for ranks 0 to `ranks` - 1. */
static uint64_t blocks_for(const struct mpi_call *call, int ranks)
{
	uint64_t sum = 0;

	if (!has(call, ARG_COUNTS))
		return block_for(call, 0) * (uint64_t)ranks;
	for (int rank = 0; rank < ranks; rank++)
		sum += has(call, ARG_TYPES) ? block_for(call, rank)
					    : (uint64_t)count_for(call, rank);
	return has(call, ARG_TYPES) ? sum : size_of((MPI_Count)sum, type_for(call, 0));
}

/* Calls a query such as PMPI_Comm_rank. 0 if it fails. */
static int query(int (*function)(MPI_Comm, int *), MPI_Comm comm)
{
	int answer = 0;

	function(comm, &answer);
	return answer;
}

static int receivers(MPI_Comm comm)
{
	bool is_inter = query(PMPI_Comm_test_inter, comm);

	return query(is_inter ? PMPI_Comm_remote_size : PMPI_Comm_size, comm);
}

/* On an intercommunicator a number means a rank of the other group. */
static bool is_root(const struct mpi_call *call)
{
	int root = (int)get(call, ARG_ROOT);

	return root == MPI_ROOT || (root == query(PMPI_Comm_rank, comm_of(call)) &&
				    !query(PMPI_Comm_test_inter, comm_of(call)));
}

static uint64_t gathered(const struct mpi_call *call)
{
	int root = has(call, ARG_ROOT) ? (int)get(call, ARG_ROOT) : 0;

	/* The root's group of an intercommunicator gives nothing. */
	if (root == MPI_ROOT || root == MPI_PROC_NULL)
		return 0;
	return block_for(call, query(PMPI_Comm_rank, comm_of(call)));
}

/* The edge of a grid has MPI_PROC_NULL for a neighbour. */
static uint64_t for_grid(const struct mpi_call *call, MPI_Comm comm)
{
	uint64_t sum = 0;
	int dimensions = query(PMPI_Cartdim_get, comm);

	for (int dimension = 0; dimension < dimensions; dimension++) {
		int sides[2] = { MPI_PROC_NULL, MPI_PROC_NULL };
		PMPI_Cart_shift(comm, dimension, 1, &sides[0], &sides[1]);
		for (int side = 0; side < 2; side++)
			if (sides[side] != MPI_PROC_NULL)
				sum += block_for(call, 2 * dimension + side);
	}
	return sum;
}

static uint64_t for_neighbors(const struct mpi_call *call)
{
	MPI_Comm comm = comm_of(call);
	int topology = MPI_UNDEFINED, sources, destinations = 0, weighted;

	PMPI_Topo_test(comm, &topology);
	if (topology == MPI_CART)
		return for_grid(call, comm);
	if (topology == MPI_GRAPH)
		PMPI_Graph_neighbors_count(comm, query(PMPI_Comm_rank, comm), &destinations);
	else if (topology == MPI_DIST_GRAPH)
		PMPI_Dist_graph_neighbors_count(comm, &sources, &destinations, &weighted);
	return destinations > 0 ? blocks_for(call, destinations) : 0;
}

static uint64_t started(const struct mpi_call *call)
{
	const MPI_Request *requests = (const MPI_Request *)get(call, ARG_REQUESTS);
	uint64_t sum = 0;

	for (MPI_Count i = count_for(call, 0); i-- > 0;)
		sum += persistent_recall((uintptr_t)requests[i]);
	return sum;
}

static uint64_t given(const struct mpi_call *call)
{
	switch (call->function->role) {
	case ROLE_BLOCK:
		if (has(call, ARG_PEER) && (int)get(call, ARG_PEER) == MPI_PROC_NULL)
			return 0;
		return blocks_for(call,
				  has(call, ARG_PARTITIONS) ? (int)get(call, ARG_PARTITIONS) : 1);
	case ROLE_BCAST:
		return is_root(call) ? block_for(call, 0) : 0;
	case ROLE_GATHER:
		return gathered(call);
	case ROLE_SCATTER:
		return is_root(call) ? blocks_for(call, receivers(comm_of(call))) : 0;
	case ROLE_ALLTOALL:
		return blocks_for(call, receivers(comm_of(call)));
	case ROLE_REDUCE_SCATTER:
		return blocks_for(call, query(PMPI_Comm_size, comm_of(call)));
	case ROLE_NEIGHBORS:
		return for_neighbors(call);
	case ROLE_START:
		return started(call);
	default:
		return 0;
	}
}

uint64_t bytes_of_call(const struct mpi_call *call)
{
	uint64_t bytes = given(call);

	if (bytes == 0 || !has(call, ARG_NEW_REQUEST))
		return bytes;
	const MPI_Request *request = (const MPI_Request *)get(call, ARG_NEW_REQUEST);
	persistent_remember((uintptr_t)*request, bytes);
	return 0;
}

void bytes_forget_request(const struct mpi_call *call)
{
	const MPI_Request *request = (const MPI_Request *)get(call, ARG_REQUESTS);

	if (request)
		persistent_forget((uintptr_t)*request);
}

/* NOLINTEND(performance-no-int-to-ptr) */
