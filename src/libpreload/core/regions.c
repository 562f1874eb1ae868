#include "config.h"

#include "libpreload/core/regions.h"

#include "libpreload/core/components.h"
#include "libpreload/core/spans.h"

static void enter(uint32_t node, uint32_t number, uintptr_t slot)
{
	struct open_region *open = &self->open[self->depth + 1];

	*open = (struct open_region){ .node = node, .number = number, .slot = slot };
	self->depth++;
	if (number == 0)
		shm_occupy(node, true);
	/* A paused thread keeps its place in the tree, but counts nothing. */
	if (self->pauses > 0) {
		self_move_to(node);
		return;
	}
	thread_charge_region(self);
	self_move_to(node);
	spans_begin(open, self->slot->last.wall_ns);
	/* A component's value includes that of the function's calls of itself. */
	if (open[-1].node != node)
		components_start(&open->components);
}

void regions_open(uint32_t node, uint32_t number, uintptr_t slot)
{
	if (self->pauses == 0)
		shm_add(&shm_node(node)->calls, 1);
	enter(node, number, slot);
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

static uintptr_t domain_at(uint32_t depth)
{
	return self->open[depth].number == 0 ? self->open[depth].domain : 0;
}

/* A range ends only by its own pop. It goes on under the region that is now the innermost. */
static void continue_range(uint32_t old_node, uintptr_t domain)
{
	const char *name = SHM_AT(names[shm_node(old_node)->name % SHM_NAME_BYTES]);
	uint32_t node = shm_child(self->node, FRAME_RANGE, name);

	if (node == 0) {
		shm_count_error(SHM_ERROR_NO_NODE);
		return;
	}
	enter(node, 0, 0);
	self->open[self->depth].domain = domain;
}

void regions_close_below(uint32_t depth)
{
	uint32_t deepest = self->depth;

	/* Only a marked region lacks a pop by mistake: longjmp may skip the ends of functions. */
	for (uint32_t skipped = depth + 2; skipped <= deepest; skipped++)
		if (shm_node(self->open[skipped].node)->kind == FRAME_MARKED)
			shm_count_error(SHM_ERROR_MISSING_POP);
	for (struct open_region *open = &self->open[deepest]; open > &self->open[depth]; open--)
		components_stop(&open->components, shm_node(open->node));
	if (self->pauses == 0)
		thread_charge_region(self);
	for (; self->depth > depth; self->depth--) {
		struct open_region *open = &self->open[self->depth];
		spans_end(open, self->slot->last.wall_ns);
		if (open->number == 0)
			shm_occupy(open->node, false);
	}
	self_move_to(self->open[depth].node);
	for (uint32_t closed = depth + 1; closed <= deepest; closed++)
		if (domain_at(closed) != 0)
			continue_range(self->open[closed].node, domain_at(closed));
}

/* Ends the region at `depth`, which is 0 if it was not found. */
static void pop_at(enum frame_kind kind, uint32_t depth)
{
	if (depth > 0)
		regions_close_below(depth - 1);
	else if (self->inherited > 0)
		self->inherited--;
	else if (kind == FRAME_MARKED || kind == FRAME_RANGE)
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

void regions_push_range(const char *name, uintptr_t domain)
{
	if (regions_push(FRAME_RANGE, name) != 0)
		self->open[self->depth].domain = domain;
}

void regions_pop_range(uintptr_t domain)
{
	uint32_t depth = self->depth;

	if (self->unrecorded > 0) {
		self->unrecorded--;
		return;
	}
	while (depth > 0 && domain_at(depth) != domain)
		depth--;
	self->open[depth].domain = 0;
	pop_at(FRAME_RANGE, depth);
}
