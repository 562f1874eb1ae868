/*
 * Ranges that are on no thread's stack: they may overlap in any way, and end in another thread.
 * Each is a region at the top of the tree, with the CPU time and counters of the thread that began
 * it.
 */
#ifndef TIMEM_LIBPRELOAD_CORE_LOOSE_RANGES_H
#define TIMEM_LIBPRELOAD_CORE_LOOSE_RANGES_H

#include "libpreload/core/thread_state.h"

/* `self` must be set. */
void loose_range_start(const char *name, uint64_t id);
void loose_range_end(uint64_t id);

#endif
