/* Adding to the tables of timem's shared memory. */
#ifndef TIMEM_LIBPRELOAD_CORE_SHM_H
#define TIMEM_LIBPRELOAD_CORE_SHM_H

#include "libpreload/core/attach.h"

static inline void shm_add(_Atomic uint64_t *sum, uint64_t amount)
{
	atomic_fetch_add_explicit(sum, amount, memory_order_relaxed);
}

static inline void shm_update_peak(_Atomic uint64_t *peak, uint64_t level)
{
	uint64_t known = atomic_load_explicit(peak, memory_order_relaxed);

	while (known < level && !atomic_compare_exchange_weak(peak, &known, level))
		;
}

static inline struct shm_node *shm_node(uint32_t index)
{
	return SHM_AT(nodes[index % SHM_NODES]);
}

static inline void shm_count_error(enum shm_error error)
{
	shm_add(&shm->error_counts[error], 1);
}

/* Reserves `size` of the `most` units that `count` hands out, from `*first` on. False if full. */
bool shm_claim(_Atomic uint32_t *count, uint32_t size, uint32_t most, uint32_t *first);

bool shm_node_is(const struct shm_node *node, enum frame_kind kind, const char *name);

/* Finds or makes a child of `parent`. Returns 0 if there is no room. */
uint32_t shm_child(uint32_t parent, enum frame_kind kind, const char *name);
/* The same for a frame's number. */
uint32_t shm_child_of_frame(uint32_t parent, uint32_t number);

/* Finds or makes a frame. Returns 0 if there is no room. */
uint32_t shm_frame_number(enum frame_kind kind, const char *name, const char *file, uint32_t line);

/* Says that a thread has entered or left a node, if timem wants to know for how long any was in it.
 */
void shm_occupy(uint32_t node, bool enters);

/* Adds a note, unless it is there already. `topic` is a module, or MODULE_COUNT for the helper. */
void shm_note(unsigned topic, const char *text);

/* Copies as much as fits, with a NUL. */
void copy_text(char *to, size_t size, const char *from);

#endif
