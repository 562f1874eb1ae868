/* Moves the calling thread through the tree of regions. `self` must be set. */
#ifndef TIMEM_LIBPRELOAD_CORE_REGIONS_H
#define TIMEM_LIBPRELOAD_CORE_REGIONS_H

#include "libpreload/core/thread_state.h"

/* Returns the region's node, or 0 if there was no room for it. */
uint32_t regions_push(enum frame_kind kind, const char *name);
void regions_pop(enum frame_kind kind, const char *name);
/* Pops the marked region for which regions_push returned `node`. */
void regions_leave(uint32_t node);

/* The steps of a push and a pop. There must be room for one more level. */
void regions_open(uint32_t node, uint32_t number, uintptr_t slot);
/* Ends all that are open below `depth`. The ranges among them go on at the top. */
void regions_close_below(uint32_t depth);

/* Each domain's ranges nest by themselves. `domain` is not 0. */
void regions_push_range(const char *name, uintptr_t domain);
void regions_pop_range(uintptr_t domain);

#endif
