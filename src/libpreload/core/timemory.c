/*
 * The basic C interface of the timemory toolkit, for programs that take it from a shared library,
 * such as timemory's stubs. A record is a marked region. The components that a program asks for are
 * ignored.
 */
#include "config.h"

#include "libpreload/module.h"
#include "libpreload/timem.h"

/* As in timemory, the id of a record that was not begun. */
#define NO_RECORD UINT64_MAX

static _Atomic bool is_initialized, is_finalized;
static PER_THREAD uint64_t open_records;

/* NULL if nothing is to be recorded. */
static const struct timem_hooks_ *find_hooks(void)
{
	return is_finalized ? NULL : timem_find_hooks_();
}

static uint64_t get_begin_record(const char *name)
{
	const struct timem_hooks_ *hooks = find_hooks();

	open_records += hooks != NULL;
	return hooks ? hooks->enter(name) : NO_RECORD;
}

static void begin_record(const char *name, uint64_t *id)
{
	*id = get_begin_record(name);
}

static void end_record(uint64_t id)
{
	const struct timem_hooks_ *hooks = find_hooks();

	if (hooks && id < SHM_NODES) {
		open_records -= open_records > 0;
		hooks->leave((unsigned)id);
	}
}

static void push_region(const char *name)
{
	get_begin_record(name);
}

static void pop_region(const char *name)
{
	const struct timem_hooks_ *hooks = find_hooks();

	if (hooks) {
		open_records -= open_records > 0;
		hooks->pop(name);
	}
}

static void init_library(void)
{
	is_initialized = true;
	is_finalized = false;
}

static bool library_is_initialized(void)
{
	return is_initialized;
}

/* As in timemory, it ends the records of its own thread. */
static void finalize_library(void)
{
	while (open_records > 0 && find_hooks())
		pop_region(NULL);
	is_finalized = true;
}

static void pause_process(void)
{
	timem_helper_api.set_paused(true, 0);
}

static void resume_process(void)
{
	timem_helper_api.set_paused(false, 0);
}

/* Further arguments, which name components or the program, go unread. */
#define ANSWER(name, function) \
	HOOK __typeof__(function) timemory_##name __attribute__((alias(#function)))
/* timemory has some of its functions under the name that a Fortran compiler makes, too. */
#define ANSWER_BOTH(name, function) \
	ANSWER(name, function);     \
	ANSWER(name##_, function)

ANSWER_BOTH(init_library, init_library);
ANSWER(named_init_library, init_library);
ANSWER(library_is_initialized, library_is_initialized);
ANSWER_BOTH(finalize_library, finalize_library);
ANSWER(pause, pause_process);
ANSWER(resume, resume_process);
ANSWER_BOTH(push_region, push_region);
ANSWER_BOTH(pop_region, pop_region);
ANSWER_BOTH(create_record, begin_record);
ANSWER_BOTH(begin_record, begin_record);
ANSWER_BOTH(begin_record_types, begin_record);
ANSWER(begin_record_enum, begin_record);
ANSWER_BOTH(get_begin_record, get_begin_record);
ANSWER_BOTH(get_begin_record_types, get_begin_record);
ANSWER(get_begin_record_enum, get_begin_record);
ANSWER_BOTH(delete_record, end_record);
ANSWER_BOTH(end_record, end_record);
