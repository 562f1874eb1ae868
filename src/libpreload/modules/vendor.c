#include "config.h"

#include "libpreload/modules/vendor.h"

#include "libpreload/modules/lookup.h"

#include <errno.h>

void *vendor_function(struct address_map *known, const char *name, const void *caller)
{
	void *function = address_map_pointer(known, caller);

	if (function)
		return function;
	int saved_errno = errno;
	function = lookup_definition(name, caller);
	if (function)
		address_map_put(known, caller, (uintptr_t)function);
	errno = saved_errno;
	return function;
}
