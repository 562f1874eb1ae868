/* The way from a hook to a library that may be absent, or loaded with RTLD_LOCAL. */
#ifndef TIMEM_LIBPRELOAD_MODULES_VENDOR_H
#define TIMEM_LIBPRELOAD_MODULES_VENDOR_H

#include "libpreload/modules/address_map.h"

/*
 * The function that the code at `caller` would have reached without the hook, or NULL. It is kept
 * in `known` by caller, since one process may hold several copies of a library. Keeps errno.
 */
void *vendor_function(struct address_map *known, const char *name, const void *caller);

/* Like NEXT, for use in the hook itself. */
#define VENDOR(function)                                                              \
	__extension__({                                                               \
		static struct address_map known_;                                     \
		(__typeof__(function) *)vendor_function(&known_, #function,           \
							__builtin_return_address(0)); \
	})

#endif
