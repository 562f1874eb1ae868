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
	struct shm_thread *slot; /* on the board, or else `own_slot` */
	struct shm_thread own_slot;

	uint32_t node, depth;
	uint32_t pauses;
	bool ending;         /* the thread's destructors have begun */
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
/* Set inside the helper, so that a signal handler's or a component's calls of it do nothing. */
extern PER_THREAD bool busy;

/* Once for each program, from a constructor. */
void self_prepare_process(void);

/* Sets `self`, if there is memory for it. */
void self_begin(void);
/* Adds what the thread has used since the last call to its present region. */
void self_settle(void);
void self_move_to(uint32_t node);

void self_end_process(void);

#endif
