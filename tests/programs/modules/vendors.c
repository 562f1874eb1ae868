/* Stands in for the GPU libraries. The last argument, a stream, is a string that is checked. */
#include "vendors.h"

#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(misc-unused-parameters) */

static int accept_stream(const char *stream)
{
	return stream && strcmp(stream, COPY) == 0 ? 0 : 4;
}

int GPU(Malloc)(void **out, size_t size)
{
	static char addresses[4096];
	static size_t used;

	if (size >> 30)
		return 2;
	*out = size ? &addresses[used++] : NULL;
	return 0;
}

int GPU(MallocManaged)(void **out, size_t size, unsigned flags)
{
	return flags == 1 ? GPU(Malloc)(out, size) : 1;
}

int GPU(MallocAsync)(void **out, size_t size, void *stream)
{
	return accept_stream(stream) ? 1 : GPU(Malloc)(out, size);
}

int GPU(MallocFromPoolAsync)(void **out, size_t size, void *pool, void *stream)
{
	return GPU(MallocAsync)(out, size, stream);
}

int GPU(MallocPitch)(void **out, size_t *pitch, size_t width, size_t height)
{
	*pitch = PITCH;
	return GPU(Malloc)(out, PITCH * height);
}

int GPU(Malloc3D)(struct pitched *out, struct extent extent)
{
	return GPU(MallocPitch)(&out->ptr, &out->pitch, extent.width, extent.height * extent.depth);
}

int GPU(Free)(void *block)
{
	return 0;
}

int GPU(FreeAsync)(void *block, void *stream)
{
	return accept_stream(stream);
}

#define ENQUEUE(function, ...)                \
	int function(__VA_ARGS__)             \
	{                                     \
		return accept_stream(stream); \
	}

/* clang-format off */
ENQUEUE(ncclAllReduce, BUFFERS, int op, QUEUE)
ENQUEUE(ncclBroadcast, BUFFERS, int root, QUEUE)
ENQUEUE(ncclReduce, BUFFERS, int op, int root, QUEUE)
ENQUEUE(ncclReduceScatter, BUFFERS, int op, QUEUE)
ENQUEUE(ncclGather, BUFFERS, int root, QUEUE)
ENQUEUE(ncclScatter, BUFFERS, int root, QUEUE)
ENQUEUE(ncclAllGather, BUFFERS, QUEUE)
ENQUEUE(ncclAlltoAll, BUFFERS, QUEUE)
ENQUEUE(ncclAllToAllv, const void *from, const size_t *from_counts, const size_t *from_places,
	void *to, const size_t *to_counts, const size_t *to_places, int type, QUEUE)
ENQUEUE(ncclBcast, void *buffer, size_t count, int type, int root, QUEUE)
ENQUEUE(ncclSend, const void *from, size_t count, int type, int peer, QUEUE)
ENQUEUE(ncclRecv, void *to, size_t count, int type, int peer, QUEUE)

/* As in RCCL. */
int ncclAllToAll(BUFFERS, QUEUE)
/* clang-format on */
{
	return ncclSend(from, count, type, 0, comm, stream) |
	       ncclRecv(to, count, type, 0, comm, stream);
}

int ncclGroupStart(void)
{
	return 0;
}

int ncclGroupEnd(void)
{
	return usleep(10000);
}

int ncclCommCount(void *comm, int *ranks)
{
	*ranks = RANKS;
	return 0;
}

/* NOLINTEND(misc-unused-parameters) */
