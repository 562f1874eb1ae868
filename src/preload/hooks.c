/* Every way into the helper: from programs, from modules, and from the loader. */
#undef _FORTIFY_SOURCE /* it defines confstr as an inline function */
#include "config.h"

#include "preload/components.h"
#include "preload/regions.h"
#include "preload/sanitizers.h"

#define TIMEM_HELPER_ITSELF_
#include "preload/timem.h"

#include <unistd.h>

/* Runs `statement` as a thread that is inside the helper, unless it is inside already. */
#define ENTERED(statement)                                 \
	do {                                               \
		if (busy || !(board || board_find()))      \
			break;                             \
		int saved_errno = errno;                   \
		busy = true;                               \
		atomic_signal_fence(memory_order_seq_cst); \
		statement;                                 \
		atomic_signal_fence(memory_order_seq_cst); \
		busy = false;                              \
		errno = saved_errno;                       \
	} while (0)

#define INSIDE(statement) ENTERED(sanitizers_look_away(); statement; sanitizers_look_again())

static bool has_self(void)
{
	if (!self)
		self_begin();
	return self != NULL;
}

static bool wants(enum module module)
{
	return !busy && (board || board_find()) && board->modules >> module & 1;
}

static void found(enum module module)
{
	if (board_find() && !(board->active_modules >> module & 1))
		board->active_modules |= 1U << module;
}

static void note(enum module module, const char *text)
{
	sanitizers_look_away();
	if (board_find())
		board_note(module, text);
	sanitizers_look_again();
}

static void push(enum node_kind kind, const char *name)
{
	INSIDE(if (has_self()) regions_push(kind, name));
}

static void pop(enum node_kind kind, const char *name)
{
	INSIDE(if (has_self()) regions_pop(kind, name));
}

static uint32_t current(void)
{
	return self && self->pauses == 0 ? self->node : 0;
}

static void add_wait(uint32_t region, int64_t ns)
{
	if (board && region != 0 && ns > 0)
		board_add(&board_node(region)->wait_ns, ns);
}

static void tally(enum node_kind kind, const char *name, int64_t wall_ns, uint64_t bytes)
{
	if (!board_find())
		return;
	sanitizers_look_away();
	uint32_t index = board_child(0, kind, name);
	sanitizers_look_again();
	if (index == 0) {
		board_mishap(MISHAP_NO_NODE);
		return;
	}
	board_add(&board_node(index)->calls, 1);
	board_add(&board_node(index)->wall_ns, MAX(wall_ns, 0));
	board_add(&board_node(index)->bytes, bytes);
}

/* Signed, because a process may free what it had before it found the board. */
static _Atomic int64_t heap_in_use[HEAP_KINDS];

static void allocated(enum heap_kind heap, uint64_t requested, uint64_t held)
{
	if (!board)
		return;
	int64_t in_use = atomic_fetch_add_explicit(&heap_in_use[heap], held, memory_order_relaxed) +
			 (int64_t)held;
	uint64_t thread_hash = (uintptr_t)&busy * UINT64_C(0x9e3779b97f4a7c15) >> 32;
	struct board_stripe *stripe = &board->stripes[thread_hash % BOARD_STRIPES];

	board_add(&stripe->allocations[heap], 1);
	board_add(&stripe->bytes[heap], requested);
	board_raise(&board->heap_peak[heap], MAX(in_use, 0));
	if (current() != 0) {
		struct board_heap *of_region = &board_node(current())->heap[heap];
		board_add(&of_region->allocations, 1);
		board_add(&of_region->bytes, requested);
		board_raise(&of_region->peak, MAX(in_use, 0));
	}
}

static void freed(enum heap_kind heap, uint64_t held)
{
	atomic_fetch_sub_explicit(&heap_in_use[heap], held, memory_order_relaxed);
}

/* Not INSIDE: a ThreadSanitizer in the executable has yet to meet the thread, and would crash. */
static void thread_begins(void)
{
	ENTERED(has_self());
}

__attribute__((destructor)) static void process_ends(void)
{
	INSIDE(self_end_process());
}

__attribute__((constructor)) static void process_begins(void)
{
	INSIDE(self_prepare_process(); components_load());
}

const struct helper_api timem_helper_api = {
	.wants = wants,
	.found = found,
	.note = note,
	.push = push,
	.pop = pop,
	.current = current,
	.add_wait = add_wait,
	.tally = tally,
	.allocated = allocated,
	.freed = freed,
	.thread_begins = thread_begins,
	.process_ends = process_ends,
};

static void push_marked(const char *name)
{
	push(NODE_MARKED, name);
}

static void pop_marked(const char *name)
{
	pop(NODE_MARKED, name);
}

static unsigned enter_scope(const char *name)
{
	uint32_t node = 0;

	INSIDE(if (has_self()) node = regions_push(NODE_MARKED, name));
	return node;
}

static void leave_scope(unsigned node)
{
	INSIDE(if (has_self()) regions_leave(node));
}

static void pause_thread(void)
{
	INSIDE(if (has_self()) regions_pause());
}

static void resume_thread(void)
{
	INSIDE(if (has_self()) regions_resume());
}

/* For languages that cannot include timem.h, and for programs that were marked for timemory. */
HOOK void timem_push_region(const char *name) __attribute__((alias("push_marked")));
HOOK void timem_pop_region(const char *name) __attribute__((alias("pop_marked")));
HOOK void timem_pause(void) __attribute__((alias("pause_thread")));
HOOK void timem_resume(void) __attribute__((alias("resume_thread")));
HOOK void timemory_push_region(const char *name) __attribute__((alias("push_marked")));
HOOK void timemory_pop_region(const char *name) __attribute__((alias("pop_marked")));

/* The handshake of timem.h. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
HOOK size_t confstr(int name, char *answer, size_t size)
{
	static const struct timem_hooks_ hooks = { push_marked,   pop_marked,  pause_thread,
						   resume_thread, enter_scope, leave_scope };
	const void *address = &hooks;

	if (name != TIMEM_HANDSHAKE_ || size != sizeof(address) || !board_find())
		return NEXT(confstr)(name, answer, size);
	memcpy(answer, &address, size);
	return size;
}
