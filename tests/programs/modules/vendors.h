/* The signatures of CUDA, HIP, NCCL and RCCL, with int for enumerations and void * for handles. */
#ifndef TIMEM_TESTS_MODULES_VENDORS_H
#define TIMEM_TESTS_MODULES_VENDORS_H

#include <stddef.h>

#ifdef HIP
#define GPU(name) hip##name
#else
#define GPU(name) cuda##name
#endif

/* Which copy of the library a program is to reach. Any other refuses its stream. */
#ifndef COPY
#define COPY "first"
#endif

#define RANKS 4
#define PITCH 512

struct extent {
	size_t width, height, depth;
};

struct pitched {
	void *ptr;
	size_t pitch, xsize, ysize;
};

int GPU(Malloc)(void **out, size_t size);
int GPU(MallocManaged)(void **out, size_t size, unsigned flags);
int GPU(MallocAsync)(void **out, size_t size, void *stream);
int GPU(MallocFromPoolAsync)(void **out, size_t size, void *pool, void *stream);
int GPU(MallocPitch)(void **out, size_t *pitch, size_t width, size_t height);
int GPU(Malloc3D)(struct pitched *out, struct extent extent);
int GPU(Free)(void *block);
int GPU(FreeAsync)(void *block, void *stream);

#define BUFFERS const void *from, void *to, size_t count, int type
#define QUEUE void *comm, void *stream

int ncclAllReduce(BUFFERS, int op, QUEUE);
int ncclBroadcast(BUFFERS, int root, QUEUE);
int ncclReduce(BUFFERS, int op, int root, QUEUE);
int ncclReduceScatter(BUFFERS, int op, QUEUE);
int ncclGather(BUFFERS, int root, QUEUE);
int ncclScatter(BUFFERS, int root, QUEUE);
int ncclAllGather(BUFFERS, QUEUE);
int ncclAlltoAll(BUFFERS, QUEUE);
int ncclAllToAll(BUFFERS, QUEUE);
int ncclAllToAllv(const void *from, const size_t *from_counts, const size_t *from_places, void *to,
		  const size_t *to_counts, const size_t *to_places, int type, QUEUE);
int ncclBcast(void *buffer, size_t count, int type, int root, QUEUE);
int ncclSend(const void *from, size_t count, int type, int peer, QUEUE);
int ncclRecv(void *to, size_t count, int type, int peer, QUEUE);
int ncclGroupStart(void);
int ncclGroupEnd(void);
int ncclCommCount(void *comm, int *ranks);

#endif
