#include "config.h"

#include "libpreload/core/regions.h"

#include "libpreload/core/components.h"
#include "libpreload/core/spans.h"

void regions_open(uint32_t node, uint32_t number, uintptr_t slot)
{
	struct open_region *open = &self->open[self->depth + 1];

	*open = (struct open_region){ .node = node, .number = number, .slot = slot };
	self->depth++;
	/* A paused thread keeps its place in the tree, but counts nothing. */
	if (self->pauses > 0) {
		self_move_to(node);
		return;
	}
	shm_add(&shm_node(node)->calls, 1);
	self_charge_region();
	self_move_to(node);
	spans_begin(open, self->slot->last.wall_ns);
	/* A component's value includes that of the function's calls of itself. */
	if (open[-1].node != node)
		components_start(&open->components);
}

uint32_t regions_push(enum frame_kind kind, const char *name)
{
	bool too_deep = self->depth == SHM_DEPTH;
	uint32_t node = too_deep || self->unrecorded > 0
				? 0
				: shm_child(self->node, kind, name ? name : "(null)");

	if (node != 0) {
		regions_open(node, 0, 0);
		return node;
	}
	if (self->unrecorded++ == 0)
		self->unrecorded_slot = 0;
	shm_count_error(too_deep ? SHM_ERROR_TOO_DEEP : SHM_ERROR_NO_NODE);
	return 0;
}

static void stop_components_below(uint32_t depth)
{
	for (struct open_region *open = &self->open[self->depth]; open > &self->open[depth]; open--)
		components_stop(&open->components, shm_node(open->node));
}

void regions_close_below(uint32_t depth)
{
	/* Only a marked region lacks a pop by mistake: longjmp may skip the ends of functions. */
	for (uint32_t skipped = depth + 2; skipped <= self->depth; skipped++)
		if (shm_node(self->open[skipped].node)->kind == FRAME_MARKED)
			shm_count_error(SHM_ERROR_MISSING_POP);
	stop_components_below(depth);
	if (self->pauses == 0)
		self_charge_region();
	for (; self->depth > depth; self->depth--)
		spans_end(&self->open[self->depth], self->slot->last.wall_ns);
	self_move_to(self->open[depth].node);
}

/* Ends the region at `depth`, which is 0 if it was not found. */
static void pop_at(enum frame_kind kind, uint32_t depth)
{
	if (depth > 0)
		regions_close_below(depth - 1);
	else if (self->inherited > 0)
		self->inherited--;
	else if (kind == FRAME_MARKED)
		shm_count_error(SHM_ERROR_STRAY_POP);
}

void regions_pop(enum frame_kind kind, const char *name)
{
	uint32_t depth = self->depth;

	if (self->unrecorded > 0) {
		self->unrecorded--;
		return;
	}
	for (; depth > 0; depth--) {
		const struct shm_node *node = shm_node(self->open[depth].node);
		if (name ? shm_node_is(node, kind, name) : node->kind == kind)
			break;
	}
	pop_at(kind, depth);
}

void regions_leave(uint32_t node)
{
	uint32_t depth = self->depth;

	if (node == 0) {
		regions_pop(FRAME_MARKED, NULL);
		return;
	}
	while (depth > 0 && self->open[depth].node != node)
		depth--;
	if (depth > 0)
		self->unrecorded = 0;
	pop_at(FRAME_MARKED, depth);
}

void regions_pause(void)
{
	if (self->pauses == 0) {
		stop_components_below(0);
		self_charge_region();
	}
	self->slot->paused = ++self->pauses;
}

void regions_resume(void)
{
	if (self->pauses == 0) {
		shm_count_error(SHM_ERROR_STRAY_RESUME);
		return;
	}
	if (self->pauses == 1)
		self_charge_region();
	self->slot->paused = --self->pauses;
	for (uint32_t depth = 1; self->pauses == 0 && depth <= self->depth; depth++)
		if (self->open[depth].node != self->open[depth - 1].node)
			components_start(&self->open[depth].components);
}
