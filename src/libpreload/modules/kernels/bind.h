/* Filling a struct of function pointers from a vendor's library. */
#ifndef TIMEM_LIBPRELOAD_MODULES_KERNELS_BIND_H
#define TIMEM_LIBPRELOAD_MODULES_KERNELS_BIND_H

#include "base/util.h"

#include <dlfcn.h>

/* Makes a member of the struct, and a name for the list, from a row of a list of functions. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member */
#define BOUND_MEMBER(member, symbol, parameters) int(*member) parameters;
#define BOUND_SYMBOL(member, symbol, parameters) #symbol,

/* `symbols` ends with NULL. Returns the first that is missing, or NULL. */
static inline const char *bind_functions(void *library, const char *const *symbols, void *functions)
{
	for (size_t i = 0; symbols[i]; i++) {
		void *address = dlsym(library, symbols[i]);
		if (!address)
			return symbols[i];
		memcpy((void **)functions + i, &address, sizeof(address));
	}
	return NULL;
}

#endif
