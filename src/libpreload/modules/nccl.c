/* Sums the calls of NCCL, and of RCCL, which has the same names. */
#include "config.h"

#include "base/clock.h"
#include "libpreload/modules/vendor.h"

enum {
	SUCCESS = 0,
	SYSTEM_ERROR = 2,
	IN_PROGRESS = 7 /* a communicator that does not block has taken the call */
};

static uint64_t size_of(int type)
{
	/* Integers of 8, 32 and 64 bits, signed and not; half, float, double, bfloat16; two fp8. */
	static const uint8_t sizes[] = { 1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1 };

	if ((size_t)type < COUNT_OF(sizes))
		return sizes[type];
	timem_helper_api.note(MODULE_NCCL, "bytes leave out the calls with an unknown datatype");
	return 0;
}

int ncclCommCount(void *comm, int *ranks);

static uint64_t sum_over_ranks(const size_t *counts, void *comm, const void *caller)
{
	static struct address_map known;
	__typeof__(ncclCommCount) *count_ranks = vendor_function(&known, "ncclCommCount", caller);
	uint64_t sum = 0;
	int ranks;

	if (count_ranks && count_ranks(comm, &ranks) == SUCCESS)
		for (int rank = 0; rank < ranks; rank++)
			sum += counts[rank];
	return sum;
}

static void add_call(const char *name, int64_t wall_ns, uint64_t bytes)
{
	static _Atomic bool seen;

	if (!seen && !atomic_exchange(&seen, true)) {
		timem_helper_api.found(MODULE_NCCL);
		timem_helper_api.note(MODULE_NCCL,
				      "times are the host's: the calls only enqueue the transfers");
	}
	timem_helper_api.add_call(FRAME_NCCL, name, wall_ns, bytes);
}

/* clang-format off */
/* `bytes` is evaluated after a call that was accepted, and is not timed. */
#define CALL(function, parameters, arguments, bytes) \
	VENDOR_HOOK(function, parameters, arguments, SYSTEM_ERROR, \
		    timem_helper_api.wants(MODULE_NCCL), int64_t start = clock_now(), \
		    int64_t wall_ns = clock_now() - start; \
		    add_call(#function, wall_ns, status == SUCCESS || status == IN_PROGRESS ? (bytes) : 0))
#define BYTES (count * size_of(type))

#define EXCHANGE(function) \
	CALL(function, (const void *from, void *to, size_t count, int type, void *comm, void *stream), \
	     (from, to, count, type, comm, stream), BYTES)
/* `how` is the operation of a reduction, or else the root. */
#define COLLECTIVE(function) \
	CALL(function, \
	     (const void *from, void *to, size_t count, int type, int how, void *comm, void *stream), \
	     (from, to, count, type, how, comm, stream), BYTES)
#define ONE_BUFFER(function) \
	CALL(function, (void *buffer, size_t count, int type, int peer, void *comm, void *stream), \
	     (buffer, count, type, peer, comm, stream), BYTES)
#define UNEVEN_EXCHANGE(function) \
	CALL(function, \
	     (const void *from, const size_t *from_counts, const size_t *from_places, void *to, \
	      const size_t *to_counts, const size_t *to_places, int type, void *comm, void *stream), \
	     (from, from_counts, from_places, to, to_counts, to_places, type, comm, stream), \
	     sum_over_ranks(from_counts, comm, __builtin_return_address(0)) * size_of(type))

COLLECTIVE(ncclAllReduce)
COLLECTIVE(ncclBroadcast)
COLLECTIVE(ncclReduceScatter)
COLLECTIVE(ncclGather)
COLLECTIVE(ncclScatter)
EXCHANGE(ncclAllGather)
/* NCCL's spelling, and RCCL's. */
EXCHANGE(ncclAlltoAll)
EXCHANGE(ncclAllToAll)
UNEVEN_EXCHANGE(ncclAlltoAllv)
UNEVEN_EXCHANGE(ncclAllToAllv)
ONE_BUFFER(ncclBcast)
ONE_BUFFER(ncclSend)
ONE_BUFFER(ncclRecv)
CALL(ncclReduce,
     (const void *from, void *to, size_t count, int type, int op, int root, void *comm, void *stream),
     (from, to, count, type, op, root, comm, stream), BYTES)
CALL(ncclGroupStart, (void), (), 0)
CALL(ncclGroupEnd, (void), (), 0)
/* clang-format on */
