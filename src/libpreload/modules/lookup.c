#include "config.h"

#include "libpreload/modules/lookup.h"

#include "libpreload/module.h"

#include <limits.h>

static const char address_in_module;

/* True for an address in this module or another copy of it, whose hooks would lead back here. */
static bool is_a_hook(const void *address)
{
	const struct link_map *object = object_at(address);

	return object && same(base_name(object->l_name), base_name(lookup_own_path()));
}

/* Searches a loaded library and those that it needs. The program itself has an empty path. */
static void *search_scope(const char *path, const char *symbol)
{
	void *handle = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;

	if (!handle)
		return NULL;
	void *address = dlsym(handle, symbol);
	dlclose(handle);
	return address && !is_a_hook(address) ? address : NULL;
}

struct nth_object {
	size_t skip;
	char path[PATH_MAX];
};

static int copy_nth_path(struct dl_phdr_info *object, size_t size, void *data)
{
	struct nth_object *nth = data;

	(void)size;
	if (nth->skip-- > 0)
		return 0;
	memcpy(nth->path, object->dlpi_name, strnlen(object->dlpi_name, PATH_MAX - 1));
	return 1;
}

/* One object for each dl_iterate_phdr: a dlopen inside it would take locks out of order. */
static void *search_every_scope(const char *symbol)
{
	void *address = NULL;
	bool past_self = false;

	for (size_t i = 0; !address; i++) {
		struct nth_object nth = { .skip = i };
		if (!dl_iterate_phdr(copy_nth_path, &nth))
			break;
		/* A tool that was preloaded before this module has seen the call already. */
		if (past_self)
			address = search_scope(nth.path, symbol);
		past_self |= same(nth.path, lookup_own_path());
	}
	return address;
}

void *lookup_definition(const char *symbol, const void *caller)
{
	const struct link_map *object = object_at(caller);
	void *address = dlsym(RTLD_NEXT, symbol);

	if (!address && object)
		address = search_scope(object->l_name, symbol);
	/* After a tail call, or one through a pointer, the caller's library tells nothing. */
	if (!address)
		address = search_every_scope(symbol);
	/* The address is remembered, so a dlclose must not unload it. */
	if (address && (object = object_at(address)))
		dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
	/* The program's own dlerror must not report these failures. */
	dlerror();
	return address;
}

const char *lookup_own_path(void)
{
	const struct link_map *object = object_at(&address_in_module);

	return object ? object->l_name : "";
}
