#include "config.h"

#include "preload/mpi/lookup.h"

#include "base/util.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

static const char landmark;

static const struct link_map *object_at(const void *address)
{
	Dl_info info;
	void *object;

	return dladdr1(address, &info, &object, RTLD_DL_LINKMAP) ? object : NULL;
}

/* Searches a loaded library and those that it needs. The program itself has an empty path. */
static void *search_scope(const char *path, const char *symbol)
{
	void *handle = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;

	if (!handle)
		return NULL;
	void *address = dlsym(handle, symbol);
	dlclose(handle);
	return address && object_at(address) != object_at(&landmark) ? address : NULL;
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
	snprintf(pick->path, sizeof(pick->path), "%s", object->dlpi_name);
	return 1;
}

/* One object a pass, since dlopen inside dl_iterate_phdr takes the loader's locks out of order. */
static void *search_every_scope(const char *symbol)
{
	struct pick pick;
	void *address = NULL;
	bool past_self = false;

	for (size_t i = 0; !address; i++) {
		pick.skip = i;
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
	if (!address)
		address = search_every_scope(symbol);
	if (address && (object = object_at(address)))
		dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
	/* The program must not find these failures there. */
	dlerror();
	return address;
}

const char *lookup_soname(const void *address)
{
	const struct link_map *object = object_at(address);
	uintptr_t strings = 0, offset = 0;

	if (!object)
		return "an unknown library";
	for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == DT_STRTAB)
			strings = entry->d_un.d_ptr;
		else if (entry->d_tag == DT_SONAME)
			offset = entry->d_un.d_val;
	}
	if (strings == 0 || offset == 0)
		return base_name(object->l_name);
	/* The loader relocates the section only where it is writable, which on RISC-V it is not. */
	if (strings < object->l_addr)
		strings += object->l_addr;
	return (const char *)(strings + offset); /* NOLINT(performance-no-int-to-ptr) */
}

const char *lookup_own_path(void)
{
	const struct link_map *object = object_at(&landmark);

	return object ? object->l_name : "";
}
