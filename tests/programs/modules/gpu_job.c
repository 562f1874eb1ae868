/* Calls everything in vendors.h. */
#include "check.h"
#include "libpreload/timem.h"
#include "vendors.h"

enum {
	INT8 = 0,
	UINT32 = 3,
	INT64 = 4,
	HALF = 6,
	FLOAT = 7,
	DOUBLE = 8,
	BFLOAT16 = 9,
	FP8 = 11
};

static char stream[] = COPY;

static void allocate(void)
{
	struct pitched volume;
	void *a, *b, *none;
	size_t pitch;

	timem_push_region("linear");
	CHECK(GPU(Malloc)(&a, 1000) == 0 && GPU(MallocManaged)(&b, 2000, 1) == 0);
	CHECK(GPU(Malloc)(&none, (size_t)1 << 30) == 2 && GPU(Malloc)(&none, 0) == 0);
	CHECK(GPU(Free)(a) == 0 && GPU(Free)(b) == 0 && GPU(Free)(NULL) == 0);
	timem_pop_region("linear");

	timem_push_region("async");
	CHECK(GPU(MallocAsync)(&a, 100, stream) == 0 && GPU(FreeAsync)(a, NULL) != 0);
	CHECK(GPU(MallocFromPoolAsync)(&b, 200, NULL, stream) == 0);
	CHECK(GPU(FreeAsync)(a, stream) == 0 && GPU(FreeAsync)(b, stream) == 0);
	timem_pop_region("async");

	timem_push_region("pitched");
	CHECK(GPU(MallocPitch)(&a, &pitch, 100, 4) == 0 && pitch == PITCH);
	CHECK(GPU(Malloc3D)(&volume, (struct extent){ 100, 2, 3 }) == 0);
	CHECK(GPU(Free)(a) == 0 && GPU(Free)(volume.ptr) == 0);
	timem_pop_region("pitched");
}

static void communicate(void)
{
	const size_t counts[RANKS + 1] = { 1, 2, 3, 4, 1000 };

	for (int i = 0; i < 3; i++)
		CHECK(ncclAllReduce(NULL, NULL, 100, FLOAT, 0, NULL, stream) == 0);
	CHECK(ncclAllReduce(NULL, NULL, 100, FLOAT, 0, NULL, NULL) == 4);
	CHECK(ncclBroadcast(NULL, NULL, 100, DOUBLE, 0, NULL, stream) == 0);
	CHECK(ncclReduce(NULL, NULL, 100, HALF, 0, 0, NULL, stream) == 0);
	CHECK(ncclReduceScatter(NULL, NULL, 100, BFLOAT16, 0, NULL, stream) == 0);
	CHECK(ncclGather(NULL, NULL, 100, INT8, 0, NULL, stream) == 0);
	CHECK(ncclScatter(NULL, NULL, 100, UINT32, 0, NULL, stream) == 0);
	CHECK(ncclAllGather(NULL, NULL, 100, INT64, NULL, stream) == 0);
	CHECK(ncclAlltoAll(NULL, NULL, 100, FP8, NULL, stream) == 0);
	CHECK(ncclAllToAll(NULL, NULL, 100, FLOAT, NULL, stream) == 0);
	CHECK(ncclAllToAllv(NULL, counts, NULL, NULL, NULL, NULL, FLOAT, NULL, stream) == 0);
	CHECK(ncclBcast(NULL, 100, 99, 0, NULL, stream) == 0);
	CHECK(ncclGroupStart() == 0);
	CHECK(ncclSend(NULL, 10, FLOAT, 1, NULL, stream) == 0);
	CHECK(ncclRecv(NULL, 20, FLOAT, 1, NULL, stream) == 0);
	CHECK(ncclGroupEnd() == 0);
}

int main(void)
{
	allocate();
	communicate();
	return 0;
}
