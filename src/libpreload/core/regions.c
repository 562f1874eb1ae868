#include "config.h"

#include "libpreload/core/regions.h"

#include "libpreload/core/components.h"

uint32_t regions_push(enum frame_kind kind, const char *name)
{
	bool too_deep = self->depth == SHM_DEPTH;
	uint32_t node = too_deep || self->unrecorded > 0
				? 0
				: shm_child(self->node, kind, name ? name : "(null)");

	if (node == 0) {
		self->unrecorded++;
		shm_count_error(too_deep ? SHM_ERROR_TOO_DEEP : SHM_ERROR_NO_NODE);
		return 0;
	}
	struct component_frame *frame = &self->frames[++self->depth];
	frame->count = 0;
	/* A paused thread keeps its place in the tree, but counts nothing. */
	if (self->pauses > 0) {
		self_move_to(node);
		return node;
	}
	shm_add(&shm_node(node)->calls, 1);
	self_charge_region();
	self_move_to(node);
	components_start(frame);
	return node;
}

/* How many regions must end to leave the named one; 0 if it is not open. */
static uint32_t levels_to(enum frame_kind kind, const char *name)
{
	const struct shm_node *node = shm_node(self->node);

	for (uint32_t levels = 1; levels <= self->depth; levels++, node = shm_node(node->parent))
		if (name ? shm_node_is(node, kind, name) : node->kind == kind)
			return levels;
	return 0;
}

/* Stops the components of the innermost `levels` regions. Returns the node above them. */
static uint32_t stop_components(uint32_t levels)
{
	uint32_t node = self->node;

	for (uint32_t level = 0; level < levels; level++, node = shm_node(node)->parent)
		components_stop(&self->frames[self->depth - level], shm_node(node));
	return node;
}

static void pop_levels(enum frame_kind kind, uint32_t levels)
{
	if (levels == 0) {
		if (self->inherited > 0)
			self->inherited--;
		else if (kind == FRAME_MARKED)
			shm_count_error(SHM_ERROR_STRAY_POP);
		return;
	}

	/* Only a marked region lacks a pop by mistake: longjmp may skip the ends of functions. */
	const struct shm_node *skipped = shm_node(self->node);
	for (uint32_t level = 1; level < levels; level++, skipped = shm_node(skipped->parent))
		if (skipped->kind == FRAME_MARKED)
			shm_count_error(SHM_ERROR_MISSING_POP);
	uint32_t outer = stop_components(levels);
	if (self->pauses == 0)
		self_charge_region();
	self_move_to(outer);
	self->depth -= levels;
}

void regions_pop(enum frame_kind kind, const char *name)
{
	if (self->unrecorded > 0)
		self->unrecorded--;
	else
		pop_levels(kind, levels_to(kind, name));
}

void regions_leave(uint32_t node)
{
	uint32_t levels = 1;

	if (node == 0) {
		regions_pop(FRAME_MARKED, NULL);
		return;
	}
	for (uint32_t open = self->node; open != node && levels <= self->depth; levels++)
		open = shm_node(open)->parent;
	if (levels > self->depth)
		levels = 0;
	else
		self->unrecorded = 0;
	pop_levels(FRAME_MARKED, levels);
}

void regions_pause(void)
{
	if (self->pauses == 0) {
		stop_components(self->depth);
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
		components_start(&self->frames[depth]);
}
