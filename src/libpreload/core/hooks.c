/* The helper's entry points: for programs, for modules, and for the loader. */
#undef _FORTIFY_SOURCE /* it defines confstr as an inline function */
#include "config.h"

#include "libpreload/core/calls.h"
#include "libpreload/core/components.h"
#include "libpreload/core/loose_ranges.h"
#include "libpreload/core/pause.h"
#include "libpreload/core/regions.h"
#include "libpreload/sanitizers.h"

#define TIMEM_HELPER_ITSELF_
#include "base/hash.h"
#include "libpreload/timem.h"

#include <unistd.h>

/* Runs `statement` with `in_helper` set, unless it is set already or there is no timem. */
#define GUARDED(statement)                                 \
	do {                                               \
		if (in_helper || !(shm || shm_find()))     \
			break;                             \
		int saved_errno = errno;                   \
		in_helper = true;                          \
		atomic_signal_fence(memory_order_seq_cst); \
		statement;                                 \
		atomic_signal_fence(memory_order_seq_cst); \
		in_helper = false;                         \
		errno = saved_errno;                       \
	} while (0)

/* The same, with the sanitizers disabled. */
#define IN_HELPER(statement) GUARDED(sanitizers_disable(); statement; sanitizers_enable())

static bool has_self(void)
{
	if (helper_refuses())
		return false;
	if (!self)
		self_begin();
	return self != NULL;
}

static bool wants(enum module module)
{
	return !in_helper && (shm || shm_find()) && shm->modules >> module & 1;
}

static void found(enum module module)
{
	if (shm_find() && !(shm->active_modules >> module & 1))
		shm->active_modules |= 1U << module;
}

static void note(enum module module, const char *text)
{
	sanitizers_disable();
	if (shm_find())
		shm_note(module, text);
	sanitizers_enable();
}

static struct shm_planner *planner(void)
{
	return shm_find() && shm->planner.address[0] ? &shm->planner : NULL;
}

static void push(enum frame_kind kind, const char *name)
{
	IN_HELPER(if (has_self()) regions_push(kind, name));
}

static void pop(enum frame_kind kind, const char *name)
{
	IN_HELPER(if (has_self()) regions_pop(kind, name));
}

static uint32_t number(enum frame_kind kind, const char *name, const char *file, uint32_t line)
{
	if (!shm_find() || helper_refuses())
		return 0;
	sanitizers_disable();
	uint32_t result = shm_frame_number(kind, name, file, line);
	sanitizers_enable();
	return result;
}

static void push_range(const char *name, uintptr_t domain)
{
	IN_HELPER(if (has_self()) regions_push_range(name, domain));
}

static void pop_range(uintptr_t domain)
{
	IN_HELPER(if (has_self()) regions_pop_range(domain));
}

static void start_range(const char *name, uint64_t id)
{
	IN_HELPER(if (has_self()) loose_range_start(name, id));
}

static void end_range(uint64_t id)
{
	IN_HELPER(if (id != 0 && has_self()) loose_range_end(id));
}

static void set_paused(bool paused, pid_t tid)
{
	IN_HELPER(if (has_self()) pause_set(paused, tid));
}

static bool is_paused(void)
{
	return self ? self->pauses > 0 : shm_find() && pause_holds_process();
}

static uint32_t current(void)
{
	return self && self->pauses == 0 ? self->node : 0;
}

static void add_wait(uint32_t region, int64_t ns)
{
	if (shm && region != 0 && ns > 0)
		shm_add(&shm_node(region)->wait_ns, ns);
}

static void add_call(enum frame_kind kind, const char *name, int64_t wall_ns, uint64_t bytes)
{
	if (!shm_find() || helper_refuses())
		return;
	sanitizers_disable();
	uint32_t index = shm_child(0, kind, name);
	sanitizers_enable();
	if (index == 0) {
		shm_count_error(SHM_ERROR_NO_NODE);
		return;
	}
	shm_add(&shm_node(index)->calls, 1);
	shm_add(&shm_node(index)->wall_ns, MAX(wall_ns, 0));
	shm_add(&shm_node(index)->bytes, bytes);
}

/* Signed, because a process may free what it allocated before it attached the shared memory. */
static _Atomic int64_t heap_in_use[HEAP_KINDS];

static void allocated(enum heap_kind heap, uint64_t requested, uint64_t held)
{
	if (!shm)
		return;
	int64_t in_use = atomic_fetch_add_explicit(&heap_in_use[heap], held, memory_order_relaxed) +
			 (int64_t)held;
	uint64_t thread_hash = hash_word((uintptr_t)&in_helper, 32);
	struct shm_stripe *stripe = &shm->stripes[thread_hash % SHM_STRIPES];

	shm_add(&stripe->allocations[heap], 1);
	shm_add(&stripe->bytes[heap], requested);
	shm_update_peak(&shm->heap_peak[heap], MAX(in_use, 0));
	if (current() != 0) {
		struct shm_heap *of_region = &shm_node(current())->heap[heap];
		shm_add(&of_region->allocations, 1);
		shm_add(&of_region->bytes, requested);
		shm_update_peak(&of_region->peak, MAX(in_use, 0));
	}
}

static void freed(enum heap_kind heap, uint64_t held)
{
	atomic_fetch_sub_explicit(&heap_in_use[heap], held, memory_order_relaxed);
}

/* Not IN_HELPER: a ThreadSanitizer in the executable has not seen the thread, and would crash. */
static void thread_begins(void)
{
	GUARDED(has_self());
}

__attribute__((destructor)) static void process_ends(void)
{
	IN_HELPER(self_end_process());
}

__attribute__((constructor)) static void process_begins(int argc UNUSED, char **argv)
{
	IN_HELPER(self_prepare_process(argv - 1); components_load());
}

const struct helper_api timem_helper_api = {
	.wants = wants,
	.refuses = helper_refuses,
	.found = found,
	.note = note,
	.planner = planner,
	.push = push,
	.pop = pop,
	.number = number,
	.enter = calls_enter,
	.leave = calls_leave,
	.enter_at = calls_enter_at,
	.leave_at = calls_leave_at,
	.leave_below = calls_leave_below,
	.count = calls_count,
	.run_unseen = calls_run_unseen,
	.push_range = push_range,
	.pop_range = pop_range,
	.start_range = start_range,
	.end_range = end_range,
	.set_paused = set_paused,
	.current = current,
	.is_paused = is_paused,
	.add_wait = add_wait,
	.add_call = add_call,
	.allocated = allocated,
	.freed = freed,
	.thread_begins = thread_begins,
	.process_ends = process_ends,
};

static void push_marked(const char *name)
{
	push(FRAME_MARKED, name);
}

static void pop_marked(const char *name)
{
	pop(FRAME_MARKED, name);
}

static unsigned enter_scope(const char *name)
{
	uint32_t node = 0;

	IN_HELPER(if (has_self()) node = regions_push(FRAME_MARKED, name));
	return node;
}

static void leave_scope(unsigned node)
{
	IN_HELPER(if (has_self()) regions_leave(node));
}

static void pause_thread(void)
{
	IN_HELPER(if (has_self()) pause_self());
}

static void resume_thread(void)
{
	IN_HELPER(if (has_self()) pause_resume_self());
}

/* For languages that cannot include timem.h. */
HOOK void timem_push_region(const char *name) __attribute__((alias("push_marked")));
HOOK void timem_pop_region(const char *name) __attribute__((alias("pop_marked")));
HOOK void timem_pause(void) __attribute__((alias("pause_thread")));
HOOK void timem_resume(void) __attribute__((alias("resume_thread")));

/* The handshake of timem.h. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
HOOK size_t confstr(int name, char *answer, size_t size)
{
	static const struct timem_hooks_ hooks = { push_marked,   pop_marked,  pause_thread,
						   resume_thread, enter_scope, leave_scope };
	const void *address = &hooks;

	if (name != TIMEM_HANDSHAKE_ || size != sizeof(address) || !shm_find())
		return NEXT(confstr)(name, answer, size);
	memcpy(answer, &address, size);
	return size;
}
