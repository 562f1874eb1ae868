/* Calls each allocator 10 times for 1 MiB, in a region of its name, holding one block at a time. */
#include "check.h"
#include "libpreload/timem.h"

#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <string.h>

#define SIZE ((size_t)1 << 20)

__attribute__((weak)) void free_sized(void *block, size_t size);
__attribute__((weak)) void free_aligned_sized(void *block, size_t alignment, size_t size);

static void *volatile block;

static void *by_posix_memalign(void)
{
	void *aligned;
	return posix_memalign(&aligned, 64, SIZE) == 0 ? aligned : NULL;
}

#define TRY(name, allocation, release)                \
	do {                                          \
		timem_push_region(name);              \
		for (int i = 0; i < 10; i++) {        \
			errno = EDOM;                 \
			block = allocation;           \
			CHECK(block &&errno == EDOM); \
			release;                      \
		}                                     \
		timem_pop_region(name);               \
	} while (0)

static void fail(void)
{
	volatile size_t huge = SIZE_MAX / 2;

	block = malloc(SIZE);
	timem_push_region("failures");
	void *volatile none = malloc(huge);
	CHECK(!none && errno == ENOMEM);
	none = calloc(huge, 4);
	CHECK(!none);
	none = realloc(block, huge);
	CHECK(!none);
	errno = 0;
	none = reallocarray(block, huge + 2, 2);
	CHECK(!none && errno == ENOMEM);
	timem_pop_region("failures");
	free(block);
}

static void hold_many(void)
{
	static void *volatile blocks[1 << 15];

	for (int round = 0; round < 2; round++) {
		for (size_t i = 0; i < 1 << 15; i++)
			blocks[i] = malloc(1024);
		for (size_t i = 0; i < 1 << 15; i++)
			free(blocks[i]);
	}
}

int main(int argc, char **argv)
{
	void *volatile nothing = NULL;
	const char *extra = argc > 1 ? argv[1] : "";

	if (strcmp(extra, "many") == 0) {
		hold_many();
		return 0;
	}
	if (strcmp(extra, "fail") == 0)
		fail();
	if (strcmp(extra, "pvalloc") == 0)
		TRY("pvalloc", pvalloc(SIZE), (void)0);
	TRY("malloc", malloc(SIZE), free(block));
	TRY("calloc", calloc(SIZE / 4, 4), free(block));
	TRY("realloc", realloc(i > 0 ? block : nothing, SIZE), (void)0);
	free(block);
	TRY("reallocarray", reallocarray(nothing, SIZE / 4, 4), free_sized(block, SIZE));
	TRY("memalign", memalign(64, SIZE), free(block));
	TRY("posix_memalign", by_posix_memalign(), free(block));
	TRY("aligned_alloc", aligned_alloc(64, SIZE), free_aligned_sized(block, 64, SIZE));
	TRY("valloc", valloc(SIZE), free(block));
	return 0;
}
