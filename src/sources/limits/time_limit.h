/* The job's time limit, and what was left of it. */
#ifndef TIMEM_SOURCES_LIMITS_TIME_LIMIT_H
#define TIMEM_SOURCES_LIMITS_TIME_LIMIT_H

#include "job/job.h"

/* After the run. `end_s` is when the limit runs out, since 1970, if the scheduler has said so. */
void time_limit_finish(struct job *job, double end_s, int rank);

#endif
