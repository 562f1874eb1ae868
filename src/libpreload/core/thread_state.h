/* What the helper keeps for each thread, from its first region, or its start, to its end. */
#ifndef TIMEM_LIBPRELOAD_CORE_THREAD_STATE_H
#define TIMEM_LIBPRELOAD_CORE_THREAD_STATE_H

#include "libpreload/core/child_cache.h"
#include "libpreload/core/quick_clock.h"
#include "libpreload/core/thread_counters.h"

#include <time.h>

/* What each component's start returned. */
struct component_frame {
	unsigned count;
	double started[SHM_COMPONENTS];
};

struct open_region {
	uint32_t node;
	uint32_t number;         /* of its frame; 0 if it was entered by name */
	uint64_t repeats;        /* open calls of itself, which share this entry */
	uintptr_t slot;          /* of its return address, if that is known */
	uintptr_t domain;        /* of a range, if `number` is 0; otherwise 0 */
	struct shm_tally *tally; /* NULL unless it is on the fast path */
	struct shm_span *span;   /* or NULL */
	int64_t start_ns;        /* 0 if it is to have no span */
	struct component_frame components;
};

struct thread_state {
	struct thread_state *next; /* in the process's list; an entry is reused, but never freed */
	_Atomic bool in_use;
	clockid_t clock;
	struct thread_counters counters;
	struct shm_thread *slot; /* in the shared memory, or else `private_slot` */
	struct shm_thread private_slot;
	uint32_t slot_index; /* SHM_THREADS for the private one */
	struct child_cache children;
	struct quick_clock wall_clock;

	/* An entry may stand for a loose range instead of a thread. */
	_Atomic bool is_range;
	_Atomic uint64_t range_id;
	_Atomic(struct thread_state *) owner; /* the thread that began it, while that lives */

	uint32_t node, depth;
	_Atomic uint32_t pauses;   /* its own, and the bit PAUSED_BY_PROFILER */
	bool in_destructors;       /* those of the thread's keys */
	uint64_t unrecorded;       /* pushes that found no room, and have not been popped */
	uintptr_t unrecorded_slot; /* of the outermost of those, if it is known */
	uint64_t inherited;        /* regions that were open in the parent at the fork */
	struct open_region open[SHM_DEPTH + 1]; /* by depth; the first stands for the root */
};

#define PAUSED_BY_PROFILER (UINT32_C(1) << 31)

extern _Atomic(struct thread_state *) all_threads;
/* NULL until the thread has needed it. */
extern PER_THREAD struct thread_state *self;
/* While set, calls into the helper from a signal handler or a component do nothing. */
extern PER_THREAD bool in_helper;
/* The thread has taken its last reading, and a later region must not list it a second time. */
extern PER_THREAD bool has_ended;

/* Called once after each exec, from a constructor. `stack` is where the kernel put argc. */
void self_prepare_process(const void *stack);

/* Sets `self`, if there is memory for it. */
void self_begin(void);
/* An entry for loose ranges, which keeps its slot; or NULL. Lanes count from 1. */
struct thread_state *thread_new_range(uint64_t id, int lane);

/* Any thread of the process may call these two. */
void thread_take_reading(const struct thread_state *entry, struct shm_reading *reading);
/* Adds what the thread has used since the last call to its current region, unless it is paused. */
void thread_charge_region(const struct thread_state *entry);

static inline void self_move_to(uint32_t node)
{
	self->node = node;
	atomic_store_explicit(&self->slot->node, node, memory_order_relaxed);
}

void self_end_process(void);

#endif
