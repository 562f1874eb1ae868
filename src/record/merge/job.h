/* The record of a job, once all the parts that will come have been merged into it. */
#ifndef TIMEM_RECORD_MERGE_JOB_H
#define TIMEM_RECORD_MERGE_JOB_H

#include "record/record.h"

/* Why ranks are missing from the records that a job has left behind. */
#define JOB_WROTE_NOTHING "they had written nothing when the job ended"

/* Works out the totals, and warns of bad bindings and of missing ranks, for which `cause` is why.
 */
void job_conclude(struct record *job, const char *cause);

#endif
