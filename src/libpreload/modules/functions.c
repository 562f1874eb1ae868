/* A region for each call of a function that was built with -finstrument-functions. */
#include "config.h"

#include "libpreload/module.h"
#include "libpreload/modules/names.h"
#include "libpreload/modules/pages.h"

#include <pthread.h>
#include <signal.h>

/* A larger stack frame is not searched to its end. */
#define SEARCHED_WORDS 512

struct open_call {
	const void *function, *return_address;
	const uintptr_t *stack;       /* the function's stack pointer, once it had made its frame */
	const uintptr_t *return_slot; /* where the return address is saved, if known */
	uint32_t number, region;
	uint64_t recursions; /* open calls of itself, which share the region */
};

/* Too large for thread-local storage, which every thread pays for out of its stack. */
struct call_stack {
	size_t depth;
	uint64_t too_deep;   /* open calls that found no room */
	bool in_destructors; /* those of the thread's keys */
	struct open_call open[SHM_DEPTH];
};

static PER_THREAD struct call_stack *calls;
/* A signal handler that interrupts a hook goes unrecorded, and so does what a hook calls. */
static PER_THREAD volatile bool in_hook;
static pthread_key_t exit_key;
static bool has_exit_key;

static void end_thread(void *ended)
{
	/* Setting the key again gets another call, after the program's own destructors. */
	if (!calls->in_destructors) {
		calls->in_destructors = true;
		pthread_setspecific(exit_key, ended);
		return;
	}
	in_hook = true;
	calls = NULL;
	if (!timem_helper_api.refuses())
		munmap(ended, sizeof(*calls));
}

__attribute__((constructor)) static void make_exit_key(void)
{
	has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
}

static bool has_calls(void)
{
	if (!calls && (calls = pages_new(sizeof(*calls)))) {
		timem_helper_api.found(MODULE_FUNCTIONS);
		if (has_exit_key)
			pthread_setspecific(exit_key, calls);
	}
	return calls != NULL;
}

static struct open_call *innermost(void)
{
	return calls->depth > 0 ? &calls->open[calls->depth - 1] : NULL;
}

static void end_innermost(void)
{
	for (; calls->too_deep > 0; calls->too_deep--)
		timem_helper_api.leave(0);
	const struct open_call *call = &calls->open[--calls->depth];

	for (uint64_t i = 0; i <= call->recursions; i++)
		timem_helper_api.leave(call->number);
}

/*
 * True if the call's frame extends up to `limit`, which it cannot if that is its caller's frame. On
 * these machines the saved return address marks the top of a frame.
 */
static bool frame_reaches(const struct open_call *call, const uintptr_t *limit)
{
#if defined(__x86_64__) || defined(__aarch64__)
	for (const uintptr_t *word = call->stack; word < limit; word++)
		/* The top bits may hold a pointer authentication code. */
		if ((*word ^ (uintptr_t)call->return_address) << 16 == 0 ||
		    word - call->stack == SEARCHED_WORDS)
			return false;
	return true;
#else
	return call->stack > limit;
#endif
}

static bool on_signal_stack(void)
{
	stack_t stack;

	return sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_ONSTACK;
}

/* True if `call` uses the stack space of `open`, which a longjmp or an exception must have left. */
static bool replaces(const struct open_call *call, const struct open_call *open)
{
	bool inlined = call->return_address == open->return_address && call->stack <= open->stack;

	return !inlined && frame_reaches(call, open->stack) && !on_signal_stack();
}

/* True if `word` is near enough to be on the same stack. A coroutine's may be unmapped by now. */
static bool is_close_above(const uintptr_t *word, const struct open_call *call)
{
	return ((uintptr_t)word - (uintptr_t)call->stack) / sizeof(*word) < SEARCHED_WORDS;
}

static const uintptr_t *find_return_slot(const struct open_call *call,
					 const struct open_call *caller)
{
#ifdef __x86_64__
	const uintptr_t *pushed = caller ? caller->stack - 1 : NULL;

	if (pushed && is_close_above(pushed, call) && *pushed == (uintptr_t)call->return_address)
		return pushed;
#else
	(void)call, (void)caller;
#endif
	return NULL;
}

/*
 * Ends the open calls whose saved return address has been overwritten, since they have been left.
 * frame_reaches misses those if the new frame holds an old copy of its return address, such as the
 * loader leaves when it binds a hook.
 */
static void end_overwritten(const struct open_call *call)
{
	size_t depth = calls->depth;

	for (size_t i = depth; i-- > 0 && is_close_above(calls->open[i].stack, call);) {
		const struct open_call *open = &calls->open[i];
		if (open->return_slot && is_close_above(open->return_slot, call) &&
		    *open->return_slot != (uintptr_t)open->return_address)
			depth = i;
	}
	while (calls->depth > depth)
		end_innermost();
}

static void enter(struct open_call call)
{
	struct open_call *caller;

	end_overwritten(&call);
	while ((caller = innermost()) && replaces(&call, caller))
		end_innermost();
	uint32_t region = timem_helper_api.current();
	if (caller && caller->function == call.function && caller->region == region &&
	    calls->too_deep == 0) {
		caller->recursions++;
		timem_helper_api.enter(caller->number);
		return;
	}
	call.number = number_of_function(call.function);
	timem_helper_api.enter(call.number);
	if (calls->depth == COUNT_OF(calls->open)) {
		/* The helper has the same limit, and has counted the call as dropped. */
		calls->too_deep++;
		return;
	}
	call.return_slot = find_return_slot(&call, caller);
	call.region = timem_helper_api.current();
	calls->open[calls->depth++] = call;
}

static void leave(const void *function, const uintptr_t *stack)
{
	size_t depth = calls->depth;

	if (calls->too_deep > 0 && stack <= calls->open[depth - 1].stack) {
		calls->too_deep--;
		timem_helper_api.leave(0);
		return;
	}
	while (depth > 0 && calls->open[depth - 1].function != function)
		depth--;
	if (depth == 0)
		return;
	while (calls->depth > depth)
		end_innermost();
	if (calls->open[depth - 1].recursions > 0) {
		calls->open[depth - 1].recursions--;
		timem_helper_api.leave(calls->open[depth - 1].number);
	} else {
		end_innermost();
	}
}

static bool begin_hook(void)
{
	if (in_hook || !timem_helper_api.wants(MODULE_FUNCTIONS) || timem_helper_api.refuses())
		return false;
	in_hook = true;
	atomic_signal_fence(memory_order_seq_cst);
	return true;
}

static void end_hook(void)
{
	atomic_signal_fence(memory_order_seq_cst);
	in_hook = false;
}

HOOK void __cyg_profile_func_enter(void *function, void *return_address);
HOOK void __cyg_profile_func_exit(void *function, void *return_address);

void __cyg_profile_func_enter(void *function, void *return_address)
{
	if (!begin_hook())
		return;
	if (has_calls())
		enter((struct open_call){ .function = function,
					  .return_address = return_address,
					  .stack = __builtin_dwarf_cfa() });
	end_hook();
}

void __cyg_profile_func_exit(void *function, void *return_address)
{
	(void)return_address;
	if (!calls || !begin_hook())
		return;
	leave(function, __builtin_dwarf_cfa());
	end_hook();
}
