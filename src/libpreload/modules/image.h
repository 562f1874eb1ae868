/* The loaded objects in which names have been looked up, each with its file's symbols. */
#ifndef TIMEM_LIBPRELOAD_MODULES_IMAGE_H
#define TIMEM_LIBPRELOAD_MODULES_IMAGE_H

#include "libpreload/module.h"
#include "libpreload/modules/symbols.h"

#include <limits.h>

/* Never freed. */
struct image {
	struct image *next;
	const struct link_map *object;
	const void *address; /* any address in it */
	uintptr_t bias;      /* load address minus the address in the file */
	_Atomic bool unloaded;
	struct symbols symbols;
	char path[PATH_MAX];
};

/* NULL if no object holds `address`, or if there is no memory. */
const struct image *image_at(const void *address);

#endif
