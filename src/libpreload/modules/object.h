/* The program and its libraries, as the loader knows them. */
#ifndef TIMEM_LIBPRELOAD_MODULES_OBJECT_H
#define TIMEM_LIBPRELOAD_MODULES_OBJECT_H

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

/* The one that holds `address`, or NULL. From glibc 2.35 on, this takes no lock. */
static inline const struct link_map *object_at(const void *address)
{
#ifdef DLFO_STRUCT_HAS_EH_DBASE
	struct dl_find_object found;

	return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
#else
	Dl_info unused;
	void *object;

	return dladdr1(address, &unused, &object, RTLD_DL_LINKMAP) ? object : NULL;
#endif
}

#endif
