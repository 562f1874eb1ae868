/* Hooks for a GPU vendor's library, which may be absent, or loaded with RTLD_LOCAL. */
#ifndef TIMEM_LIBPRELOAD_MODULES_VENDOR_H
#define TIMEM_LIBPRELOAD_MODULES_VENDOR_H

#include "libpreload/module.h"
#include "libpreload/modules/address_map.h"
#include "libpreload/modules/lookup.h"

/*
 * Calls that a library makes on its own behalf are not counted. HIP on an NVIDIA GPU calls CUDA,
 * and RCCL builds some collectives from sends and receives.
 */
static PER_THREAD bool in_vendor_call UNUSED;

/*
 * The function that the code at `caller` would have reached without the hook, or NULL. It is cached
 * by caller, since one process may hold several copies of a library. Keeps errno.
 */
static void *vendor_function(struct address_map *cache, const char *name, const void *caller)
{
	void *function = address_map_pointer(cache, caller);

	if (function)
		return function;
	int saved_errno = errno;
	function = lookup_definition(name, caller);
	if (function)
		address_map_put(cache, caller, (uintptr_t)function);
	errno = saved_errno;
	return function;
}

/* The same, for use in the hook of that name. */
#define VENDOR_FUNCTION(function)                                                     \
	__extension__({                                                               \
		static struct address_map cache_;                                     \
		(__typeof__(function) *)vendor_function(&cache_, #function,           \
							__builtin_return_address(0)); \
	})

/*
 * Defines a hook that calls the library's function, or returns `if_missing`. If `is_wanted`, the
 * statements `before` and `after` run around the call, and `after` can read its `status`.
 */
#define VENDOR_HOOK(function, parameters, arguments, if_missing, is_wanted, before, after) \
	HOOK int function parameters;                                                      \
	int function parameters                                                            \
	{                                                                                  \
		__typeof__(function) *real = VENDOR_FUNCTION(function);                    \
		if (!real)                                                                 \
			return if_missing;                                                 \
		if (in_vendor_call || !(is_wanted))                                        \
			return real arguments;                                             \
		in_vendor_call = true;                                                     \
		before;                                                                    \
		int status = real arguments;                                               \
		after;                                                                     \
		in_vendor_call = false;                                                    \
		return status;                                                             \
	}

#endif
