/*
 * How a patched function's return is caught, with no state that the program depends on.
 *
 * Each place that calls such a function claims a stub for good, and stores its return address in
 * that stub's entry of a table. The entry hook takes the return address off the stack and goes to
 * the stub, which calls the function, then the exit hook, and returns to the address in the table.
 * So a longjmp, a coroutine or an unwinder may leave or resume any frame without telling anyone.
 */
#ifndef TIMEM_LIBPRELOAD_MODULES_PATCH_STUBS_H
#define TIMEM_LIBPRELOAD_MODULES_PATCH_STUBS_H

#define STUB_BITS 15
#define STUB_COUNT (1 << STUB_BITS)
#define STUB_SIZE 16

#ifndef __ASSEMBLER__

#include "abi/function_plan.h"

#pragma GCC visibility push(hidden)

/* In stubs.S. A trampoline pushes its struct plan_patch, and jumps to the first. */
extern const char stubs_entry[], stubs_pool[];
extern _Atomic uintptr_t stubs_return_addresses[STUB_COUNT];

/* From when this is set, calls are only counted. */
extern _Atomic bool stubs_are_unsafe;

/* The top of the stack, as a trampoline leaves it. */
struct entry_stack {
	union {
		struct plan_patch *patch;
		uintptr_t resume; /* replaces that: where the function goes on */
	};
	uintptr_t return_address;
};

/* For stubs.S. The first returns the stub to go through, or NULL. */
const char *stubs_on_entry(struct entry_stack *stack);
void stubs_on_return(uintptr_t slot);

#pragma GCC visibility pop

#endif

#endif
