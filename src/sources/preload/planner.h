/* Running timem-planner, which the modules ask for names and patches, and taking its findings. */
#ifndef TIMEM_SOURCES_PRELOAD_PLANNER_H
#define TIMEM_SOURCES_PRELOAD_PLANNER_H

#include "abi/preload_shm.h"
#include "job/job.h"
#include "job/side_process.h"

/* Starts zeroed. */
struct planner {
	struct side_process side;
	bool is_running;
};

/* Why this build has no --functions, to follow "timem"; NULL if it has. */
const char *planner_cannot_patch(void);

/* Starts it if the plan needs it, and says where it listens. A failure gives a warning. */
void planner_start(struct planner *planner, struct job *job, struct shm_planner *shared);
/* Adds the warnings, and the matches that are not timed, to the record. */
void planner_finish(struct planner *planner, struct job *job, const struct shm_planner *shared);
void planner_stop(struct planner *planner);

#endif
