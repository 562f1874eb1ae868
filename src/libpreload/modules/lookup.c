#include "config.h"

#include "libpreload/modules/lookup.h"

#include "libpreload/module.h"

#include <limits.h>

static const char landmark;

/* Of this module, or of another copy of it, whose hooks would lead back here. */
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

struct pick {
	size_t skip;
	char path[PATH_MAX];
};

static int pick_object(struct dl_phdr_info *object, size_t size, void *data)
{
	struct pick *pick = data;

	(void)size;
	if (pick->skip-- > 0)
		return 0;
	memcpy(pick->path, object->dlpi_name, strnlen(object->dlpi_name, PATH_MAX - 1));
	return 1;
}

/* One object a pass, since dlopen inside dl_iterate_phdr takes the loader's locks out of order. */
static void *search_every_scope(const char *symbol)
{
	void *address = NULL;
	bool past_self = false;

	for (size_t i = 0; !address; i++) {
		struct pick pick = { .skip = i };
		if (!dl_iterate_phdr(pick_object, &pick))
			break;
		/* A tool that was preloaded before this module has had its turn. */
		if (past_self)
			address = search_scope(pick.path, symbol);
		past_self |= same(pick.path, lookup_own_path());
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
	/* The program must not find these failures there. */
	dlerror();
	return address;
}

const char *lookup_own_path(void)
{
	const struct link_map *object = object_at(&landmark);

	return object ? object->l_name : "";
}
