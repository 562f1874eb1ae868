/* Memory from mmap, which is safe to get inside malloc and in signal handlers. */
#ifndef TIMEM_LIBPRELOAD_MODULES_PAGES_H
#define TIMEM_LIBPRELOAD_MODULES_PAGES_H

#include "libpreload/module.h"

#include <sys/mman.h>

/* Zeroed; NULL if there is no memory. Keeps errno. */
static inline void *pages_map(size_t size)
{
	int saved_errno = errno;
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	errno = saved_errno;
	return pages == MAP_FAILED ? NULL : pages;
}

/* The same, but NULL too if no system call may be made. */
static inline void *pages_new(size_t size)
{
	return timem_helper_api.refuses() ? NULL : pages_map(size);
}

/* What `*place` holds, after mapping it if no thread has yet. */
static inline void *pages_once(_Atomic(void *) *place, size_t size)
{
	void *theirs = *place, *ours;

	if (theirs || !(ours = pages_new(size)))
		return theirs;
	if (atomic_compare_exchange_strong(place, &theirs, ours))
		return ours;
	munmap(ours, size);
	return theirs;
}

#endif
