/* What the parts of the heap module share. */
#ifndef TIMEM_LIBPRELOAD_MODULES_HEAP_H
#define TIMEM_LIBPRELOAD_MODULES_HEAP_H

#include "libpreload/module.h"

/*
 * Once true, it stays true, even inside the helper. A block may be allocated inside and freed
 * outside, or the reverse, and the bytes in use are right only if both are counted.
 */
static inline bool heap_is_wanted(void)
{
	static _Atomic bool wanted;

	if (!atomic_load_explicit(&wanted, memory_order_relaxed)) {
		if (!timem_helper_api.wants(MODULE_HEAP))
			return false;
		wanted = true;
	}
	return true;
}

/* Counts a block, and remembers its size, for an allocator that cannot be asked for it later. */
void heap_add_block(enum heap_kind heap, const void *block, size_t requested, size_t held);
/* Call it before the free, as another thread may get the address at once. Returns `held`, or 0. */
size_t heap_remove_block(enum heap_kind heap, const void *block);
/* Undoes that, when the block was not freed after all. */
void heap_restore_block(enum heap_kind heap, const void *block, size_t held);

/* True if the allocator is a sanitizer's. Its blocks are then counted in heap_sanitizer.c. */
bool heap_is_sanitized(void);

#endif
