/*
 * Another thread may be deep in a region, and not call the helper before the pause is over. So the
 * thread that switches reads the others' clocks and counters for them.
 */
#include "config.h"

#include "libpreload/core/pause.h"

#include "libpreload/core/components.h"

/* Whether the process is in the other state than it started in. */
static _Atomic bool has_switched;

bool pause_holds_process(void)
{
	return has_switched != (shm->starts_paused != 0);
}

static void set_profiler_bit(struct thread_state *entry, struct shm_thread *slot, bool is_paused)
{
	if (is_paused)
		entry->pauses |= PAUSED_BY_PROFILER;
	else
		entry->pauses &= ~PAUSED_BY_PROFILER;
	slot->paused = entry->pauses;
}

void pause_join(struct thread_state *entry)
{
	bool is_paused;

	/* A switch that began meanwhile may have passed this entry already. */
	do
		set_profiler_bit(entry, entry->slot, is_paused = pause_holds_process());
	while (is_paused != pause_holds_process());
}

/* Only a thread itself can run its components. */
static void follow_with_components(bool was_paused)
{
	bool is_paused = self->pauses > 0;

	for (uint32_t depth = self->depth; is_paused && depth > 0; depth--)
		components_stop(&self->open[depth].components, shm_node(self->open[depth].node));
	for (uint32_t depth = 1; was_paused && !is_paused && depth <= self->depth; depth++)
		if (self->open[depth].node != self->open[depth - 1].node)
			components_start(&self->open[depth].components);
}

void pause_set(bool is_paused, pid_t tid)
{
	bool was_paused = self && self->pauses > 0;

	if (tid == 0)
		has_switched = is_paused != (shm->starts_paused != 0);
	shm->switches[is_paused]++;
	for (struct thread_state *entry = all_threads; entry; entry = entry->next) {
		struct shm_thread *slot = entry->slot;
		if (!slot || (tid != 0 && slot->tid != tid))
			continue;
		thread_charge_region(entry);
		set_profiler_bit(entry, slot, is_paused);
	}
	if (self)
		follow_with_components(was_paused);
}

void pause_self(void)
{
	if (self->pauses == 0)
		thread_charge_region(self);
	self->slot->paused = ++self->pauses;
	follow_with_components(false);
}

void pause_resume_self(void)
{
	if (self->pauses & ~PAUSED_BY_PROFILER) {
		if (self->pauses == 1)
			thread_charge_region(self);
		self->slot->paused = --self->pauses;
		follow_with_components(true);
	} else if (shm->starts_paused) {
		pause_set(false, 0);
	} else {
		shm_count_error(SHM_ERROR_STRAY_RESUME);
	}
}
