/* Ends the calls that a longjmp leaves. Otherwise they would last until the next call or return. */
#undef _FORTIFY_SOURCE /* it renames these functions */
#include "config.h"

#include "libpreload/module.h"

#include <setjmp.h>

/* glibc stores the stack pointer in this word, xored with the thread's guard and then rotated. */
#define STACK_POINTER_WORD 6
#define ROTATION 17

static uintptr_t stack_pointer_in(const struct __jmp_buf_tag *place)
{
	uintptr_t stored = (uintptr_t)place->__jmpbuf[STACK_POINTER_WORD], guard;

	__asm__("mov %%fs:0x30, %0" : "=r"(guard));
	return (stored >> ROTATION | stored << (64 - ROTATION)) ^ guard;
}

/* The next definition is looked up early, since a signal handler may not call dlsym. */
#define JUMP(name)                                                                                 \
	static _Atomic(void *) next_##name;                                                        \
	__attribute__((constructor)) static void find_##name(void)                                 \
	{                                                                                          \
		next_definition(&next_##name, #name);                                              \
	}                                                                                          \
	HOOK void name(struct __jmp_buf_tag place[1], int value)                                   \
	{                                                                                          \
		__typeof__(name) *next = (__typeof__(name) *)next_definition(&next_##name, #name); \
		timem_helper_api.leave_below(stack_pointer_in(place));                             \
		next(place, value);                                                                \
		__builtin_unreachable();                                                           \
	}

HOOK void __longjmp_chk(struct __jmp_buf_tag place[1], int value) __attribute__((noreturn));

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)
JUMP(__longjmp_chk)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
