/* The loaded objects in which names have been looked up, each with its functions' names. */
#ifndef TIMEM_LIBPRELOAD_MODULES_IMAGE_H
#define TIMEM_LIBPRELOAD_MODULES_IMAGE_H

#include "abi/function_plan.h"
#include "libpreload/module.h"

#include <limits.h>

/* Never freed. */
struct image {
	struct image *next;
	const struct link_map *object;
	const void *address; /* any address in it */
	uintptr_t bias;      /* load address minus the address in the file */
	_Atomic bool unloaded;
	struct function_plan *names; /* or NULL */
	char path[PATH_MAX];
};

/* NULL if no object holds `address`, or if there is no memory. */
const struct image *image_at(const void *address);
/* The function that starts at an address of the file, or holds it; NULL if there is none. */
const struct plan_function *image_function(const struct image *image, uint64_t address);

#endif
