/*
 * A seccomp filter may kill a program for any system call that it does not make itself, and only a
 * system call could ask whether there is one. But without privileges, every way to install a filter
 * begins with PR_SET_NO_NEW_PRIVS.
 */
#include "config.h"

#include "libpreload/core/sandbox.h"

#include "libpreload/module.h"

#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef PR_SET_NO_NEW_PRIVS
#define PR_SET_NO_NEW_PRIVS 38
#endif

/* Allocators call prctl as they start, when dlsym, which may allocate, would hang. */
static __typeof__(prctl) *next_prctl;

__attribute__((constructor)) static void find_next_prctl(void)
{
	next_prctl = NEXT(prctl);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
HOOK int prctl(int option, ...)
{
	unsigned long values[4];
	va_list arguments;

	va_start(arguments, option);
	for (size_t i = 0; i < COUNT_OF(values); i++)
		values[i] = va_arg(arguments, unsigned long);
	va_end(arguments);
	/* With no filter, PR_SET_SECCOMP only asks whether the kernel has filters. */
	if (option == PR_SET_NO_NEW_PRIVS ||
	    (option == PR_SET_SECCOMP && (values[0] == 1 || values[1])))
		before_sandbox();
	return next_prctl ? next_prctl(option, values[0], values[1], values[2], values[3])
			  : (int)syscall(SYS_prctl, option, values[0], values[1], values[2],
					 values[3]);
}
