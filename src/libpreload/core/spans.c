#include "config.h"

#include "libpreload/core/spans.h"

void spans_add(void *opaque)
{
	struct open_region *open = opaque;
	uint32_t index;

	if (self->slot_index >= SHM_THREADS || !shm_claim(&shm->span_count, 1, SHM_SPANS, &index))
		return;
	open->span = SHM_AT(spans[index]);
	open->span->thread = self->slot_index;
	open->span->start_ns = open->start_ns;
	atomic_store_explicit(&open->span->node, open->node, memory_order_release);
}
