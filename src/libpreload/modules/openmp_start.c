/* Offers the tool to the OpenMP runtime, or says why it is not used. A runtime takes only one. */
#include "config.h"

#include "libpreload/modules/ompt.h"

#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

/* Never called. They show that ThreadSanitizer, or LLVM's or Intel's runtime, is loaded. */
__attribute__((weak)) void __tsan_init(void);
__attribute__((weak)) void __kmpc_fork_call(void);

#define OWN_TOOL "not measured: the program has an OMPT tool of its own"

static _Atomic bool was_asked;
static bool is_fork;

static void note(const char *text)
{
	if (timem_helper_api.wants(MODULE_OPENMP))
		timem_helper_api.note(MODULE_OPENMP, text);
}

struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime)
{
	int saved_errno = errno;
	__typeof__(ompt_start_tool) *next = NEXT(ompt_start_tool);
	struct ompt_tool *tool = next ? next(version, runtime) : NULL;
	const char *libraries = getenv("OMP_TOOL_LIBRARIES");

	was_asked = true;
	dlerror();
	if (tool)
		note(OWN_TOOL);
	else if (libraries && *libraries)
		note("not measured: OMP_TOOL_LIBRARIES names another tool");
	else if (__tsan_init)
		note("not measured: ThreadSanitizer needs OMPT for its own tool, Archer");
	else if (timem_helper_api.wants(MODULE_OPENMP))
		tool = &openmp_tool;
	errno = saved_errno;
	return tool;
}

/* Python's wheels carry it under names like libgomp-a34b3233.so.1. */
static int is_libgomp(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size, (void)unused;
	return after_prefix(base_name(object->dlpi_name), "libgomp") != NULL;
}

static void note_why_not_started(void)
{
	/* The executable's definition, if it has one. */
	static __typeof__(ompt_start_tool) *const volatile first = ompt_start_tool;
	const char *setting = getenv("OMP_TOOL");

	if (was_asked)
		return;
	if (!__kmpc_fork_call && dl_iterate_phdr(is_libgomp, NULL))
		note("a program uses libgomp, which has no OMPT; run it on LLVM's libomp, as with "
		     "LD_PRELOAD=libomp.so.5");
	else if (setting && strcasecmp(setting, "disabled") == 0)
		note("not measured: OMP_TOOL is disabled");
	else if (object_at(first) != object_at(&is_fork))
		note(OWN_TOOL);
}

static void mark_fork(void)
{
	is_fork = true;
}

__attribute__((constructor)) static void check_at_start(void)
{
	pthread_atfork(NULL, NULL, mark_fork);
	note_why_not_started();
}

/* For libraries loaded since. Not after a fork: a vanished thread may hold the loader's lock. */
__attribute__((destructor)) static void check_at_exit(void)
{
	if (!is_fork)
		note_why_not_started();
}
