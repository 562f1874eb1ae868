#include "config.h"

#include "preload/modules/vendor.h"

#include "preload/modules/object.h"

#include <errno.h>
#include <limits.h>

/* Searches a loaded library and those that it needs. */
static void *look_in(const char *library, const char *name)
{
	void *handle = *library && !after_prefix(base_name(library), "timem-")
			       ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD)
			       : NULL;

	if (!handle)
		return NULL;
	void *function = dlsym(handle, name);
	dlclose(handle);
	return function;
}

struct choice {
	size_t to_skip;
	char path[PATH_MAX];
};

static int copy_path(struct dl_phdr_info *object, size_t size, void *opaque)
{
	struct choice *choice = opaque;

	(void)size;
	if (choice->to_skip-- > 0)
		return 0;
	memcpy(choice->path, object->dlpi_name, strnlen(object->dlpi_name, PATH_MAX - 1));
	return 1;
}

/* One walk for each library: dlopen inside the walk would take the loader's locks out of order. */
static void *look_everywhere(const char *name)
{
	void *function = NULL;

	for (size_t index = 0; !function; index++) {
		struct choice choice = { .to_skip = index };
		if (!dl_iterate_phdr(copy_path, &choice))
			break;
		function = look_in(choice.path, name);
	}
	return function;
}

/* The address is remembered, so a dlclose must not unload it. */
static void keep_loaded(const void *function)
{
	const struct link_map *object = object_at(function);

	if (object && *object->l_name)
		dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
}

void *vendor_function(struct address_map *known, const char *name, const void *caller)
{
	void *function = address_map_pointer(known, caller);

	if (function)
		return function;
	int saved_errno = errno;
	const struct link_map *calling = object_at(caller);
	function = dlsym(RTLD_NEXT, name);
	if (!function && calling)
		function = look_in(calling->l_name, name);
	/* After a tail call, or one through a pointer, the caller's library tells nothing. */
	if (!function)
		function = look_everywhere(name);
	if (function) {
		keep_loaded(function);
		address_map_put(known, caller, (uintptr_t)function);
	}
	dlerror();
	errno = saved_errno;
	return function;
}
