#include "config.h"

#include "sources/limits/time_limit.h"

#include "base/clock.h"
#include "base/locate.h"
#include "base/units.h"
#include "job/side_process.h"
#include "record/job_limits.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SQUEUE_TIMEOUT SECOND

static double parse_seconds(const char *text)
{
	int64_t ns;

	return text && units_parse_duration(text, &ns) ? to_seconds(ns) : UNMEASURED;
}

static void ask_squeue(struct job *job)
{
	const struct batch_job *batch = &job->record->job;
	struct limits *limits = &job->record->limits;
	char path[PATH_MAX], jobs[128], answer[128] = "", *rest = NULL;
	const char *const words[] = { "squeue", "--noheader", "--format=%l %L", jobs, NULL };
	int64_t deadline = clock_now() + SQUEUE_TIMEOUT;
	struct side_process squeue;
	struct error ignored;

	/* The id of an array's last job stands for the whole array. */
	if (batch->array_id)
		snprintf(jobs, sizeof(jobs), "--jobs=%s_%.0f", batch->array_id, batch->array_index);
	else
		snprintf(jobs, sizeof(jobs), "--jobs=%s", batch->id);
	if (!locate_program(words[0], path) ||
	    side_process_start_program(&squeue, &job->excluded, path, words, STDOUT_FILENO,
				       &ignored) < 0)
		return;
	side_process_receive(&squeue, answer, sizeof(answer) - 1, deadline);
	side_process_stop(&squeue, deadline, &ignored);
	limits->time_s = parse_seconds(strtok_r(answer, " \n", &rest));
	const char *left = strtok_r(NULL, " \n", &rest);
	if (measured(limits->time_s) && left)
		limits->time_left_s = same(left, "INVALID") ? 0 : parse_seconds(left);
}

void time_limit_finish(struct job *job, double end_s, int rank)
{
	struct record *record = job->record;
	double left = end_s - to_seconds(clock_read(CLOCK_REALTIME));

	record->limits.time_left_s = left < 0 ? 0 : left;
	/*
	 * Before 23.02, only Slurm's controller knows the limit. It serves the whole cluster, so
	 * just one process of a job asks, and only if the answer may explain its end.
	 */
	if (!measured(end_s) && record->job.scheduler == SCHEDULER_SLURM && record->job.id &&
	    rank == 0 && exit_may_be_schedulers(&record->exit) && !job->plan->attach &&
	    getenv("SLURMD_NODENAME"))
		ask_squeue(job);
}
