/* What happens at each call of a patched function. Built with KEEP_VECTORS. */
#include "config.h"

#include "base/hash.h"
#include "libpreload/module.h"
#include "libpreload/modules/patch/stubs.h"

#define MOST_PROBES 64
/* Stored for a function for which the helper had no room. */
#define NO_NUMBER UINT32_MAX

_Atomic bool stubs_are_unsafe;

/* Looking up a number calls libc, whose functions may be patched too. */
static PER_THREAD volatile bool is_numbering;

static void look_up_number(void *opaque)
{
	struct plan_patch *patch = opaque;
	uint32_t number = timem_helper_api.number(FRAME_FUNCTION,
						  plan_function_name(&patch->function), NULL, 0);

	patch->number = number ? number : NO_NUMBER;
}

/* NULL if the pool is too full. */
static const char *stub_for(uintptr_t return_address)
{
	size_t index = hash_word(return_address, STUB_BITS);

	for (int probe = 0; probe < MOST_PROBES; probe++, index = (index + 1) % STUB_COUNT) {
		_Atomic uintptr_t *entry = &stubs_return_addresses[index];
		uintptr_t owner = atomic_load_explicit(entry, memory_order_relaxed);
		if ((owner == 0 && atomic_compare_exchange_strong(entry, &owner, return_address)) ||
		    owner == return_address)
			return stubs_pool + index * STUB_SIZE;
	}
	return NULL;
}

const char *stubs_on_entry(struct entry_stack *stack)
{
	struct plan_patch *patch = stack->patch;
	uintptr_t return_address = stack->return_address;

	stack->resume = patch->resume;
	if (patch->catches)
		timem_helper_api.leave_below((uintptr_t)(stack + 1));
	if (patch->measures == PATCH_NOTHING)
		return NULL;
	if (patch->number == 0) {
		if (is_numbering)
			return NULL;
		is_numbering = true;
		timem_helper_api.run_unseen(look_up_number, patch);
		is_numbering = false;
	}
	uint32_t number = patch->number == NO_NUMBER ? 0 : patch->number;
	bool is_tail_call = return_address - (uintptr_t)stubs_pool < STUB_COUNT * STUB_SIZE;
	/* The first function on a coroutine's stack may have 0 for a return address. */
	bool is_timed = patch->measures == PATCH_TIME && !stubs_are_unsafe && return_address != 0;
	const char *stub = is_timed && !is_tail_call ? stub_for(return_address) : NULL;

	if (stub || (is_timed && is_tail_call))
		timem_helper_api.enter_at(number, (uintptr_t)&stack->return_address, is_tail_call);
	else
		timem_helper_api.count(number);
	return stub;
}

void stubs_on_return(uintptr_t slot)
{
	timem_helper_api.leave_at(slot);
}
