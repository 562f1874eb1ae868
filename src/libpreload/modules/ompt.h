/* The little that the module needs of OMPT, the tool interface of OpenMP 5. */
#ifndef TIMEM_LIBPRELOAD_MODULES_OMPT_H
#define TIMEM_LIBPRELOAD_MODULES_OMPT_H

#include "libpreload/module.h"

enum ompt_event {
	OMPT_PARALLEL_BEGIN = 3,
	OMPT_PARALLEL_END = 4,
	OMPT_TASK_SCHEDULE = 6,
	OMPT_IMPLICIT_TASK = 7,
	OMPT_SYNC_REGION_WAIT = 16,
};

/* The kinds of synchronization that are not barriers within a team. */
enum {
	OMPT_SYNC_TASKWAIT = 5,
	OMPT_SYNC_TASKGROUP = 6,
	OMPT_SYNC_REDUCTION = 7,
	OMPT_SYNC_TEAMS = 10,
};

#define OMPT_SCOPE_BEGIN 1
#define OMPT_SET_ALWAYS 5
#define OMPT_PARALLEL_LEAGUE 0x40000000

/* The word that the runtime keeps for the tool in each region and task. */
union ompt_data {
	uint64_t value;
	void *pointer;
};

typedef void ompt_function(void);
typedef ompt_function *ompt_lookup(const char *name);
typedef int ompt_set_callback(enum ompt_event event, ompt_function *callback);

struct ompt_tool {
	int (*initialize)(ompt_lookup *lookup, int device, union ompt_data *data);
	void (*finalize)(union ompt_data *data);
	union ompt_data data;
};

HOOK struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime);

/* The module's own, in openmp.c. */
extern struct ompt_tool openmp_tool;

#endif
