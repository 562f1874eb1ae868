/* The sizes of live blocks, for the allocators that cannot be asked. */
#include "config.h"

#include "libpreload/modules/address_map.h"
#include "libpreload/modules/heap.h"

static struct address_map blocks[HEAP_KINDS];

static bool remember(enum heap_kind heap, const void *block, size_t held)
{
	if (held == 0 || address_map_put(&blocks[heap], block, held))
		return true;
	timem_helper_api.note(MODULE_HEAP, "the peak is too low: no memory to track every block");
	return false;
}

void heap_add_block(enum heap_kind heap, const void *block, size_t requested, size_t held)
{
	/* cudaDeviceReset frees blocks without a hook, and their addresses are reused. */
	if (heap == HEAP_DEVICE)
		timem_helper_api.freed(heap, heap_remove_block(heap, block));
	timem_helper_api.found(MODULE_HEAP);
	timem_helper_api.allocated(heap, requested, remember(heap, block, held) ? held : 0);
}

size_t heap_remove_block(enum heap_kind heap, const void *block)
{
	return address_map_take(&blocks[heap], block);
}

void heap_restore_block(enum heap_kind heap, const void *block, size_t held)
{
	if (!remember(heap, block, held))
		timem_helper_api.freed(heap, held);
}
