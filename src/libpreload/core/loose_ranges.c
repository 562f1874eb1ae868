/* An open range has an entry and a slot like a thread's, so that pauses and crashes treat both
 * alike. */
#include "config.h"

#include "libpreload/core/loose_ranges.h"

#include "libpreload/core/pause.h"
#include "libpreload/core/spans.h"

/* In `range_id`. */
#define NO_RANGE 0
#define CHANGING UINT64_MAX

static bool claim(struct thread_state *entry, uint64_t id)
{
	return entry->is_range && entry->range_id == id &&
	       atomic_compare_exchange_strong(&entry->range_id, &id, CHANGING);
}

static struct thread_state *take_range(void)
{
	static _Atomic int lanes;
	size_t count = 0;

	for (struct thread_state *entry = all_threads; entry; entry = entry->next) {
		if (claim(entry, NO_RANGE))
			return entry;
		count += entry->is_range;
	}
	return count < SHM_LOOSE_RANGES ? thread_new_range(CHANGING, ++lanes) : NULL;
}

/* The span is the range's own, since it need not nest with those of any thread. */
static void own_span(const struct thread_state *range)
{
	if (range->open[1].span)
		range->open[1].span->thread = range->slot_index;
}

void loose_range_start(const char *name, uint64_t id)
{
	uint32_t node = shm_child(0, FRAME_RANGE, name);
	struct thread_state *range = node != 0 ? take_range() : NULL;

	if (!range) {
		shm_count_error(node != 0 ? SHM_ERROR_NO_LOOSE_RANGE : SHM_ERROR_NO_NODE);
		return;
	}
	range->owner = self;
	range->open[1] = (struct open_region){ .node = node };
	pause_join(range);
	thread_take_reading(range, &range->slot->last);
	range->slot->node = node;
	shm_occupy(node, true);
	if (range->pauses == 0) {
		shm_add(&shm_node(node)->calls, 1);
		spans_begin(&range->open[1], range->slot->last.wall_ns);
		own_span(range);
	}
	range->range_id = id;
}

void loose_range_end(uint64_t id)
{
	struct thread_state *range = all_threads;

	while (range && !claim(range, id))
		range = range->next;
	if (!range)
		return;
	thread_charge_region(range);
	range->slot->node = 0;
	range->owner = NULL;
	shm_occupy(range->open[1].node, false);
	spans_end(&range->open[1], range->slot->last.wall_ns);
	own_span(range);
	range->range_id = NO_RANGE;
}
