/* How a run stood to what its job was given. */
#ifndef TIMEM_RECORD_JOB_LIMITS_H
#define TIMEM_RECORD_JOB_LIMITS_H

#include "record/record.h"

/* The name of a launcher that the job ran, and whose tasks timem did not see; or NULL. */
const char *record_find_launcher(const struct record *record);

/* The needed memory against its limit; of a job on several nodes, that of the fullest. */
struct limit_use {
	double limit_bytes;
	double share;     /* unmeasured without a limit, and if only a launcher was measured */
	const char *node; /* NULL if there is only one */
};

struct limit_use record_memory_use(const struct record *record);

/* How much of the job's time limit was left at the end of the run, at most. */
double record_time_left(const struct record *record);

/* True if a signal ended the command at the job's time limit, or shortly before. */
bool record_ran_out_of_time(const struct record *record);

/* True for the signals by which a scheduler stops a job, or warns it of its limit. */
bool signal_may_be_schedulers(int number);

/* True for an end that a scheduler's signal can have caused, unlike a crash. */
bool exit_may_be_schedulers(const struct exit_info *exit_info);

#endif
