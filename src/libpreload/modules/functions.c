/* A region for each call of a function that was built with -finstrument-functions. */
#include "config.h"

#include "libpreload/module.h"
#include "libpreload/modules/names.h"
#include "libpreload/modules/pages.h"

#include <pthread.h>
#include <signal.h>

/* A larger stack frame is not searched to its end. */
#define SEARCHED_WORDS 512

struct call {
	const void *function, *return_address;
	const uintptr_t *stack; /* the function's stack pointer, once it had made its frame */
	const uintptr_t *link;  /* the word that holds the return address, where that is sure */
	const char *name;
	uint32_t region;
	uint64_t recursions; /* open calls of itself, which share the region */
};

/* Too large for thread-local storage, which every thread pays for out of its stack. */
struct calls {
	size_t depth;
	uint64_t too_deep; /* open calls that found no room */
	bool ending;       /* the thread's destructors have begun */
	struct call open[SHM_DEPTH];
};

static PER_THREAD struct calls *calls;
/* A signal handler that interrupts a hook goes unrecorded, and so does what a hook calls. */
static PER_THREAD volatile bool in_hook;
static pthread_key_t ending_key;
static bool has_ending_key;

static void end_thread(void *ended)
{
	/* Waits a round, for the program's own destructors. */
	if (!calls->ending) {
		calls->ending = true;
		pthread_setspecific(ending_key, ended);
		return;
	}
	in_hook = true;
	calls = NULL;
	munmap(ended, sizeof(*calls));
}

__attribute__((constructor)) static void make_ending_key(void)
{
	has_ending_key = pthread_key_create(&ending_key, end_thread) == 0;
}

static bool has_calls(void)
{
	if (!calls && (calls = pages_new(sizeof(*calls)))) {
		timem_helper_api.found(MODULE_FUNCTIONS);
		if (has_ending_key)
			pthread_setspecific(ending_key, calls);
	}
	return calls != NULL;
}

static struct call *innermost(void)
{
	return calls->depth > 0 ? &calls->open[calls->depth - 1] : NULL;
}

static void end_innermost(void)
{
	calls->too_deep = 0;
	timem_helper_api.pop(FRAME_FUNCTION, calls->open[--calls->depth].name);
}

/* Where the return address is saved in the callee's frame, that frame lies below its caller's. */
static bool frame_reaches(const struct call *call, const uintptr_t *limit)
{
#if defined(__x86_64__) || defined(__aarch64__)
	for (const uintptr_t *word = call->stack; word < limit; word++)
		/* The top bits may hold a signature. */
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

/* True if `call` has taken the place of `open`, which a longjmp or an exception has then left. */
static bool supplants(const struct call *call, const struct call *open)
{
	bool inlined = call->return_address == open->return_address && call->stack <= open->stack;

	return !inlined && frame_reaches(call, open->stack) && !on_signal_stack();
}

/* Near enough to be on the same stack. That of a coroutine may be gone, and must not be read. */
static bool is_close_above(const uintptr_t *word, const struct call *call)
{
	return ((uintptr_t)word - (uintptr_t)call->stack) / sizeof(*word) < SEARCHED_WORDS;
}

static const uintptr_t *find_link(const struct call *call, const struct call *caller)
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
 * frame_reaches is misled by an old copy of the return address in a new frame, such as the loader
 * leaves when it binds a hook. But a call whose own return address is overwritten has been left.
 */
static void end_overwritten(const struct call *call)
{
	size_t depth = calls->depth;

	for (size_t i = depth; i-- > 0 && is_close_above(calls->open[i].stack, call);) {
		const struct call *open = &calls->open[i];
		if (open->link && is_close_above(open->link, call) &&
		    *open->link != (uintptr_t)open->return_address)
			depth = i;
	}
	while (calls->depth > depth)
		end_innermost();
}

static void enter(struct call call)
{
	struct call *caller;

	end_overwritten(&call);
	while ((caller = innermost()) && supplants(&call, caller))
		end_innermost();
	uint32_t region = timem_helper_api.current();
	if (caller && caller->function == call.function && caller->region == region &&
	    calls->too_deep == 0) {
		caller->recursions++;
		/* To count the call. */
		if (region != 0) {
			timem_helper_api.pop(FRAME_FUNCTION, caller->name);
			timem_helper_api.push(FRAME_FUNCTION, caller->name);
		}
		return;
	}
	call.name = name_of_function(call.function);
	timem_helper_api.push(FRAME_FUNCTION, call.name);
	if (calls->depth == COUNT_OF(calls->open)) {
		/* The helper, being as deep, has counted it as dropped. */
		timem_helper_api.pop(FRAME_FUNCTION, call.name);
		calls->too_deep++;
		return;
	}
	call.link = find_link(&call, caller);
	call.region = timem_helper_api.current();
	calls->open[calls->depth++] = call;
}

static void leave(const void *function, const uintptr_t *stack)
{
	size_t depth = calls->depth;

	if (calls->too_deep > 0 && stack <= calls->open[depth - 1].stack) {
		calls->too_deep--;
		return;
	}
	while (depth > 0 && calls->open[depth - 1].function != function)
		depth--;
	if (depth == 0)
		return;
	while (calls->depth > depth)
		end_innermost();
	if (calls->open[depth - 1].recursions > 0)
		calls->open[depth - 1].recursions--;
	else
		end_innermost();
}

static bool begin_hook(void)
{
	if (in_hook || !timem_helper_api.wants(MODULE_FUNCTIONS))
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
		enter((struct call){ .function = function,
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
