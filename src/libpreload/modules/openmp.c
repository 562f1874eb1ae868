/* Parallel regions, and the time that their threads wait at barriers. */
#include "config.h"

#include "base/clock.h"
#include "libpreload/modules/names.h"
#include "libpreload/modules/ompt.h"

#define DEEPEST_TEAM 8

/*
 * libomp reports the end of a worker's last wait only when it next wakes the worker, if ever. So
 * each team keeps the number and the start times of the waits in progress, and the end of the
 * region ends them all.
 */
struct team {
	uint32_t region;
	_Atomic uint32_t waiting;
	_Atomic uint64_t sum_of_starts; /* may wrap round */
};

/* The teams that this thread has started, by depth of nesting. */
static PER_THREAD struct team teams[DEEPEST_TEAM];
static PER_THREAD unsigned nesting;
static PER_THREAD int64_t waiting_since;

static void start_waiting(struct team *team)
{
	waiting_since = clock_now();
	team->waiting++;
	team->sum_of_starts += waiting_since;
}

static void stop_waiting(struct team *team)
{
	team->waiting--;
	team->sum_of_starts -= waiting_since;
	timem_helper_api.add_wait(team->region, clock_now() - waiting_since);
}

static void on_parallel_begin(union ompt_data *task, const void *frame, union ompt_data *parallel,
			      unsigned threads, int flags, const void *return_address)
{
	(void)task, (void)frame, (void)threads;
	timem_helper_api.found(MODULE_OPENMP);
	timem_helper_api.push(FRAME_OPENMP, name_of_call(return_address));
	parallel->pointer = NULL;
	if (nesting++ >= DEEPEST_TEAM) {
		timem_helper_api.note(MODULE_OPENMP,
				      "barrier wait leaves out deeply nested regions");
		return;
	}
	struct team *team = &teams[nesting - 1];
	*team = (struct team){ .region = timem_helper_api.current() };
	if (!(flags & OMPT_PARALLEL_LEAGUE))
		parallel->pointer = team;
}

static void on_parallel_end(union ompt_data *parallel, union ompt_data *task, int flags,
			    const void *return_address)
{
	(void)parallel, (void)task, (void)flags, (void)return_address;
	if (nesting == 0)
		return;
	if (--nesting < DEEPEST_TEAM) {
		const struct team *team = &teams[nesting];
		uint64_t sum_of_ends = team->waiting * (uint64_t)clock_now();
		timem_helper_api.add_wait(team->region,
					  (int64_t)(sum_of_ends - team->sum_of_starts));
	}
	timem_helper_api.pop(FRAME_OPENMP, NULL);
}

/* A task's ompt_data points to its team while the task is at a barrier. */
static void on_implicit_task(int endpoint, union ompt_data *parallel, union ompt_data *task,
			     unsigned threads, unsigned index, int flags)
{
	(void)parallel, (void)threads, (void)index, (void)flags;
	if (endpoint == OMPT_SCOPE_BEGIN && task)
		task->pointer = NULL;
}

static void on_wait(int kind, int endpoint, union ompt_data *parallel, union ompt_data *task,
		    const void *return_address)
{
	(void)return_address;
	/* At the end of a region's last barrier, `parallel` is NULL. */
	if (!parallel || !task || kind == OMPT_SYNC_TASKWAIT || kind == OMPT_SYNC_TASKGROUP ||
	    kind == OMPT_SYNC_REDUCTION || kind == OMPT_SYNC_TEAMS)
		return;
	if (endpoint == OMPT_SCOPE_BEGIN) {
		task->pointer = parallel->pointer;
		if (task->pointer)
			start_waiting(task->pointer);
	} else if (task->pointer) {
		stop_waiting(task->pointer);
		task->pointer = NULL;
	}
}

/* A thread at a barrier runs pending tasks, and that time does not count as waiting. */
static void on_task_switch(union ompt_data *from, int status, union ompt_data *to)
{
	(void)status;
	if (from && from->pointer)
		stop_waiting(from->pointer);
	if (to && to->pointer)
		start_waiting(to->pointer);
}

static int initialize(ompt_lookup *lookup, int device, union ompt_data *data)
{
	ompt_set_callback *set = (ompt_set_callback *)lookup("ompt_set_callback");

	(void)device, (void)data;
	if (!set)
		return false;
	set(OMPT_PARALLEL_BEGIN, (ompt_function *)on_parallel_begin);
	set(OMPT_PARALLEL_END, (ompt_function *)on_parallel_end);
	set(OMPT_IMPLICIT_TASK, (ompt_function *)on_implicit_task);
	set(OMPT_TASK_SCHEDULE, (ompt_function *)on_task_switch);
	if (set(OMPT_SYNC_REGION_WAIT, (ompt_function *)on_wait) != OMPT_SET_ALWAYS)
		timem_helper_api.note(MODULE_OPENMP,
				      "the runtime does not report every barrier wait");
	return true;
}

static void finalize(union ompt_data *data)
{
	(void)data;
}

struct ompt_tool openmp_tool = { .initialize = initialize, .finalize = finalize };
