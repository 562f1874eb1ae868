/*
 * The heap of a program built with a sanitizer, through the callbacks that its runtime offers.
 * Wrapping its malloc would miss operator new and the runtimes that are linked statically. It would
 * also change the stacks in its reports, and turn a double free into a bad malloc_usable_size.
 */
#include "config.h"

#include "libpreload/modules/heap.h"

typedef void malloc_hook(const void *block, size_t size);
typedef void free_hook(const void *block);

__attribute__((weak)) int __sanitizer_install_malloc_and_free_hooks(malloc_hook *, free_hook *);
/* UBSan has the above, but no allocator, and so not this. */
__attribute__((weak)) size_t __sanitizer_get_allocated_size(const void *block);

bool heap_is_sanitized(void)
{
	return __sanitizer_install_malloc_and_free_hooks && __sanitizer_get_allocated_size;
}

static void on_malloc(const void *block, size_t size)
{
	if (block)
		heap_add_block(HEAP_HOST, block, size, size);
}

static void on_free(const void *block)
{
	timem_helper_api.freed(HEAP_HOST, heap_remove_block(HEAP_HOST, block));
}

__attribute__((constructor)) static void install_callbacks(void)
{
	if (heap_is_sanitized() && heap_is_wanted())
		__sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}
