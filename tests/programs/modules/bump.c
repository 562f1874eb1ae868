/*
 * An allocator that has no malloc_usable_size, builds calloc on malloc, and puts before each block
 * what glibc would misread. Its dlsym allocates, as glibc's did before 2.34.
 */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define PAGE 4096

static _Alignas(PAGE) char arena[256 << 20];
static size_t used;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

void *memalign(size_t alignment, size_t size)
{
	size_t at = (used + 16 + alignment - 1) / alignment * alignment;

	if (size > sizeof(arena) - at) {
		errno = ENOMEM;
		return NULL;
	}
	used = at + size;
	memcpy(arena + at - 16, &size, sizeof(size));
	memset(arena + at - 8, 0x71, 8);
	return arena + at;
}

void *malloc(size_t size)
{
	return memalign(16, size);
}

void *calloc(size_t count, size_t size)
{
	size_t total;
	return malloc(__builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total);
}

void *realloc(void *old, size_t size)
{
	void *block = malloc(size);
	size_t old_size;

	if (block && old) {
		memcpy(&old_size, (char *)old - 16, sizeof(old_size));
		memcpy(block, old, old_size < size ? old_size : size);
	}
	return block;
}

void free(void *block)
{
	if (block && (uintptr_t)block - (uintptr_t)arena >= sizeof(arena))
		abort();
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return memalign(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
	*block = memalign(alignment, size);
	return *block ? 0 : ENOMEM;
}

void *valloc(size_t size)
{
	return memalign(PAGE, size);
}

#ifdef WITH_DLSYM
/* RTLD_NEXT then means libc, whose allocator takes over. */
void *dlsym(void *handle, const char *name)
{
	static void *volatile state;
	__typeof__(dlsym) *real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");

	state = state ? realloc(state, 48) : calloc(1, 32);
	if (!state || !real)
		abort();
	void *volatile found = real(handle, name);
	return found;
}
#endif

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
