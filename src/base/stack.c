#include "config.h"

#include "base/stack.h"

#include "base/util.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

/* The arguments and the environment take up to a quarter of the limit. */
#define STACK_SIZE (2 * MIB)
#define GUARD_SIZE (64 * KIB)

static struct {
	int (*run)(int argc, char **argv);
	int argc, result;
	char **argv;
} call;

static void make_call(void)
{
	call.result = call.run(call.argc, call.argv);
}

int stack_call(int (*run)(int argc, char **argv), int argc, char **argv)
{
	static ucontext_t caller, callee;
	struct rlimit limit;

	if (getrlimit(RLIMIT_STACK, &limit) < 0 || limit.rlim_cur >= STACK_SIZE / 2)
		return run(argc, argv);
	char *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	if (stack == MAP_FAILED)
		return run(argc, argv);
	mprotect(stack, GUARD_SIZE, PROT_NONE);
	call.run = run;
	call.argc = argc;
	call.argv = argv;
	getcontext(&callee);
	callee.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE };
	callee.uc_link = &caller;
	makecontext(&callee, make_call, 0);
	swapcontext(&caller, &callee);
	return call.result;
}
