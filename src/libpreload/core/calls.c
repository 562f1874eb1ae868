/*
 * Built with KEEP_VECTORS, so it calls no other file's function but through slow_path_run. That is
 * needed only for a thread's first visit to a node, once a millisecond for the clock, and for
 * figures other than wall time.
 */
#include "config.h"

#include "libpreload/core/calls.h"

#include "libpreload/core/regions.h"
#include "libpreload/core/spans.h"

#include <signal.h>

/* For a span each, so many of a function's calls of itself get an entry of their own. */
#define DEEPEST_TRACED_RECURSION (SHM_DEPTH / 2)

struct call {
	uint32_t number, node;
	uintptr_t slot;
	const struct cached_child *child;
};

static inline void set_in_helper(bool value)
{
	atomic_signal_fence(memory_order_seq_cst);
	in_fast_path = in_helper = value;
	atomic_signal_fence(memory_order_seq_cst);
}

static inline bool is_stopped(void)
{
	return atomic_load_explicit(&helper_stopped_by, memory_order_relaxed) >= 0;
}

static inline void add_alone(_Atomic uint64_t *sum, uint64_t amount)
{
	atomic_store_explicit(sum, atomic_load_explicit(sum, memory_order_relaxed) + amount,
			      memory_order_relaxed);
}

static inline struct open_region *innermost(void)
{
	return &self->open[self->depth];
}

/* Like self_charge_region, for wall time alone. Returns the time. */
static int64_t charge_wall_time(void)
{
	const struct open_region *open = innermost();
	int64_t *last = &self->slot->last.wall_ns;

	if (self->pauses > 0)
		return *last;
	int64_t now = quick_clock_now(&self->wall_clock);
	if (now <= *last)
		return *last;
	if (open->tally)
		add_alone(&open->tally->wall_ns, now - *last);
	else if (open->node != 0) /* Its window was mapped when it was entered. */
		shm_add(&shm_node(open->node)->wall_ns, now - *last);
	return *last = now;
}

static void add_child(void *opaque)
{
	struct call *call = opaque;

	call->child = child_cache_add(&self->children, call->node, call->number);
}

/* NULL if there is no room for it. */
static const struct cached_child *find_child(uint32_t parent, uint32_t number)
{
	struct call call = { .number = number, .node = parent };

	if (number == 0)
		return NULL;
	if (self->children.size > 0)
		call.child = child_cache_probe(&self->children, parent, number);
	if (!call.child || call.child->number == 0)
		slow_path_run(add_child, &call);
	return call.child && call.child->node != 0 ? call.child : NULL;
}

static inline void add_call(struct shm_tally *tally, uint32_t node)
{
	if (self->pauses > 0)
		return;
	if (tally)
		add_alone(&tally->calls, 1);
	else
		shm_add(&shm_node(node)->calls, 1);
}

static void open_reading_all(void *opaque)
{
	const struct call *call = opaque;

	regions_open(call->node, call->number, call->slot);
}

static void open_call(uint32_t node, struct shm_tally *tally, uint32_t number, uintptr_t slot)
{
	if (shm->calls_read_all) {
		slow_path_run(open_reading_all,
			      &(struct call){ .number = number, .node = node, .slot = slot });
		return;
	}
	struct open_region *open = innermost() + 1;
	int64_t now = charge_wall_time();

	open->node = node;
	open->number = number;
	open->repeats = 0;
	open->slot = slot;
	open->tally = tally;
	open->span = NULL;
	open->start_ns = 0;
	open->components.count = 0;
	self->depth++;
	self_move_to(node);
	add_call(tally, node);
	if (shm_has_spans && self->pauses == 0)
		spans_begin(open, now);
}

static void close_reading_all(void *depth)
{
	regions_close_below(*(const uint32_t *)depth);
}

static void close_below(uint32_t depth)
{
	bool reads_all = shm->calls_read_all;

	if (depth >= self->depth)
		return;
	for (uint32_t inner = depth + 1; inner <= self->depth; inner++)
		reads_all |= self->open[inner].number == 0;
	if (reads_all) {
		slow_path_run(close_reading_all, &depth);
		return;
	}
	int64_t now = charge_wall_time();
	for (; self->depth > depth; self->depth--)
		spans_end(innermost(), now);
	self_move_to(innermost()->node);
}

static void count_dropped(void)
{
	shm_count_error(self->depth == SHM_DEPTH ? SHM_ERROR_TOO_DEEP : SHM_ERROR_NO_NODE);
}

static void drop_call(uintptr_t slot, bool is_tail_call)
{
	if (self->unrecorded == 0)
		self->unrecorded_slot = slot;
	/* A tail call has no end of its own. */
	if (!is_tail_call || self->unrecorded == 0)
		self->unrecorded++;
	count_dropped();
}

static void enter(uint32_t number, uintptr_t slot, bool is_tail_call)
{
	struct open_region *caller = innermost();
	const struct cached_child *child;

	if (self->unrecorded == 0 && number != 0 && caller->number == number) {
		if (shm_has_spans && self->depth < DEEPEST_TRACED_RECURSION) {
			open_call(caller->node, caller->tally, number, slot);
			return;
		}
		add_call(caller->tally, caller->node);
		caller->repeats += !is_tail_call;
	} else if (self->unrecorded == 0 && self->depth < SHM_DEPTH &&
		   (child = find_child(caller->node, number))) {
		open_call(child->node, child->tally, number, slot);
	} else {
		drop_call(slot, is_tail_call);
	}
}

static void begin_thread(void *unused UNUSED)
{
	if (shm_find() && !helper_refuses() && !has_ended)
		self_begin();
}

static void count_in_node(void *opaque)
{
	uint32_t number = *(const uint32_t *)opaque;

	if (!shm || helper_refuses() || (self && self->pauses > 0))
		return;
	uint32_t node = number ? shm_child_of_frame(self ? self->node : 0, number) : 0;
	if (node == 0) {
		shm_count_error(SHM_ERROR_NO_NODE);
		return;
	}
	shm_add(&shm_node(node)->calls, 1);
	shm_add(&shm_node(node)->untimed, 1);
}

/* True if the call is to be timed. The thread is then in the helper. */
static bool begin_entering(uint32_t number)
{
	if (in_helper) {
		if (in_fast_path)
			slow_path_run(count_in_node, &number);
		return false;
	}
	set_in_helper(true);
	if (!self)
		slow_path_run(begin_thread, NULL);
	if (self && !is_stopped())
		return true;
	slow_path_run(count_in_node, &number);
	set_in_helper(false);
	return false;
}

static inline bool begin_leaving(void)
{
	if (in_helper || !self || is_stopped())
		return false;
	set_in_helper(true);
	return true;
}

void calls_enter(uint32_t number)
{
	if (!begin_entering(number))
		return;
	enter(number, 0, false);
	set_in_helper(false);
}

void calls_leave(uint32_t number)
{
	if (!begin_leaving())
		return;
	uint32_t depth = self->depth;

	if (self->unrecorded > 0) {
		self->unrecorded--;
	} else {
		while (depth > 0 && (number == 0 || self->open[depth].number != number))
			depth--;
		if (depth == 0) {
			self->inherited -= self->inherited > 0;
		} else if (self->open[depth].repeats > 0) {
			self->open[depth].repeats--;
			close_below(depth);
		} else {
			close_below(depth - 1);
		}
	}
	set_in_helper(false);
}

/* The depth that remains without the calls whose slots are below `stack`. */
static inline uint32_t depth_above(uintptr_t stack)
{
	uint32_t remaining = self->depth;

	for (uint32_t depth = self->depth; depth > 0 && self->open[depth].slot < stack; depth--)
		if (self->open[depth].slot != 0)
			remaining = depth - 1;
	return remaining;
}

static inline void forget_dropped_below(uintptr_t stack)
{
	if (self->unrecorded > 0 && self->unrecorded_slot != 0 && self->unrecorded_slot < stack)
		self->unrecorded = 0;
}

static void ask_for_signal_stack(void *answer)
{
	stack_t stack;

	*(bool *)answer = sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_ONSTACK;
}

/* A handler's own stack may lie above the calls that it has interrupted. */
static void close_abandoned(uint32_t depth)
{
	bool on_signal_stack;

	slow_path_run(ask_for_signal_stack, &on_signal_stack);
	if (on_signal_stack)
		return;
	self->unrecorded = 0;
	close_below(depth);
}

/* Functions that tail-call each other in a loop would otherwise nest without end. */
static void close_tail_loop(uint32_t number, uintptr_t slot)
{
	for (uint32_t depth = self->depth; self->open[depth].slot == slot; depth--) {
		if (self->open[depth].number == number) {
			self->unrecorded = 0;
			close_below(depth - 1);
			return;
		}
	}
}

void calls_enter_at(uint32_t number, uintptr_t slot, bool is_tail_call)
{
	if (!begin_entering(number))
		return;
	uint32_t depth = depth_above(slot + !is_tail_call);

	forget_dropped_below(slot + !is_tail_call);
	if (depth < self->depth)
		close_abandoned(depth);
	if (is_tail_call)
		close_tail_loop(number, slot);
	enter(number, slot, is_tail_call);
	set_in_helper(false);
}

/* The innermost call that has a slot. */
static inline uint32_t depth_of_call(void)
{
	uint32_t depth = self->depth;

	while (depth > 0 && self->open[depth].slot == 0)
		depth--;
	return depth;
}

static void leave_at(uintptr_t slot)
{
	uint32_t depth = self->depth;

	if (self->unrecorded > 0 && slot < self->unrecorded_slot) {
		self->unrecorded -= self->unrecorded > 1;
		return;
	}
	forget_dropped_below(slot + 1);
	/* A call of a function by itself has no entry, but lies below the one that it shares. */
	struct open_region *shared = &self->open[depth_of_call()];
	if (shared->repeats > 0 && slot < shared->slot) {
		shared->repeats--;
		close_below((uint32_t)(shared - self->open));
		return;
	}
	/* It is not found if it has been ended already, as when its coroutine was suspended. */
	while (depth > 0 && self->open[depth].slot != slot)
		depth--;
	if (depth == 0) {
		close_below(depth_above(slot));
		return;
	}
	while (self->open[depth - 1].slot == slot)
		depth--;
	self->unrecorded = 0;
	close_below(depth - 1);
}

void calls_leave_at(uintptr_t slot)
{
	if (!begin_leaving())
		return;
	leave_at(slot);
	set_in_helper(false);
}

void calls_leave_below(uintptr_t stack)
{
	/* A signal handler that jumps away will not return to the hook that it interrupted. */
	if (in_fast_path)
		set_in_helper(false);
	if (!begin_leaving())
		return;
	forget_dropped_below(stack);
	close_below(depth_above(stack));
	set_in_helper(false);
}

void calls_count(uint32_t number)
{
	if (!begin_entering(number))
		return;
	const struct cached_child *child = self->unrecorded > 0 || self->depth == SHM_DEPTH
						   ? NULL
						   : find_child(self->node, number);

	if (!child) {
		count_dropped();
	} else if (self->pauses == 0) {
		add_call(child->tally, child->node);
		shm_add(&shm_node(child->node)->untimed, 1);
	}
	set_in_helper(false);
}

void calls_run_unseen(void (*work)(void *context), void *context)
{
	bool was_in_helper = in_helper;

	in_helper = true;
	atomic_signal_fence(memory_order_seq_cst);
	slow_path_run(work, context);
	atomic_signal_fence(memory_order_seq_cst);
	in_helper = was_in_helper;
}
