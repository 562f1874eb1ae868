/* What the helper keeps for each thread, from its first region, or its start, to its end. */
#ifndef TIMEM_LIBPRELOAD_CORE_THREAD_STATE_H
#define TIMEM_LIBPRELOAD_CORE_THREAD_STATE_H

#include "libpreload/core/thread_counters.h"

#include <time.h>

struct thread_state {
	struct thread_state *next; /* in the process's list; an entry is reused, but never freed */
	_Atomic bool in_use;
	clockid_t clock;
	struct thread_counters counters;
	struct shm_thread *slot; /* in the shared memory, or else `private_slot` */
	struct shm_thread private_slot;

	uint32_t node, depth;
	uint32_t pauses;
	bool in_destructors; /* those of the thread's keys */
	uint64_t unrecorded; /* pushes that found no room, and have not been popped */
	uint64_t inherited;  /* regions that were open in the parent at the fork */
	/* What each component's start returned, by depth. */
	struct component_frame {
		unsigned count;
		double started[SHM_COMPONENTS];
	} frames[SHM_DEPTH + 1];
};

/* NULL until the thread has needed it. */
extern PER_THREAD struct thread_state *self;
/* While set, calls into the helper from a signal handler or a component do nothing. */
extern PER_THREAD bool in_helper;

/* Called once after each exec, from a constructor. `stack` is where the kernel put argc. */
void self_prepare_process(const void *stack);

/* Sets `self`, if there is memory for it. */
void self_begin(void);
/* Adds what the thread has used since the last call to its current region. */
void self_charge_region(void);
void self_move_to(uint32_t node);

void self_end_process(void);

#endif
