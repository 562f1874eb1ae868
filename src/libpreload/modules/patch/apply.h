/* Checking a plan against a loaded object, and patching that. No thread may be running its code. */
#ifndef TIMEM_LIBPRELOAD_MODULES_PATCH_APPLY_H
#define TIMEM_LIBPRELOAD_MODULES_PATCH_APPLY_H

#include "abi/function_plan.h"

#include <link.h>

/* Both they and the plan must stay mapped for as long as the object does. */
struct trampolines {
	void *start;
	size_t size;
};

/* Returns NULL, or what went wrong. `made->start` stays NULL if nothing was patched. */
const char *apply_plan(struct function_plan *plan, const struct dl_phdr_info *object,
		       struct trampolines *made);

/* The loaded segment that has all of these bytes and `flags`; or NULL. */
const ElfW(Phdr) * segment_holding(const struct dl_phdr_info *object, uint64_t address, size_t size,
				   unsigned flags);

#endif
