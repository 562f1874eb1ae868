/*
 * What the kernel reports of each process that timem reaps, which covers all that that process
 * waited for. Summed here, not taken from RUSAGE_CHILDREN: that survives exec, and would bring in
 * the earlier children of a shell that became timem.
 */
#include "config.h"

#include "sources/sources.h"

#define BLOCK_BYTES 512.0

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void add_usage(struct record *record, const struct rusage *usage)
{
	record_observe(record, METRIC_USER, seconds(usage->ru_utime));
	record_observe(record, METRIC_SYS, seconds(usage->ru_stime));
	record_observe(record, METRIC_MAX_RSS, (double)usage->ru_maxrss * KIB);
	record_observe(record, METRIC_MAJOR_FAULTS, usage->ru_majflt);
	record_observe(record, METRIC_MINOR_FAULTS, usage->ru_minflt);
	record_observe(record, METRIC_VOLUNTARY_SWITCHES, usage->ru_nvcsw);
	record_observe(record, METRIC_INVOLUNTARY_SWITCHES, usage->ru_nivcsw);
	record_observe(record, METRIC_DISK_READ, usage->ru_inblock * BLOCK_BYTES);
	record_observe(record, METRIC_DISK_WRITTEN, usage->ru_oublock * BLOCK_BYTES);
}

static void rusage_started(void *state UNUSED, struct job *job)
{
	add_usage(job->record, &(struct rusage){ 0 });
}

static void rusage_after_reap(void *state UNUSED, struct job *job, pid_t pid UNUSED,
			      const struct rusage *usage)
{
	add_usage(job->record, usage);
}

const struct source rusage_source = {
	.name = "rusage",
	.serves = NEED_USAGE,
	.started = rusage_started,
	.after_reap = rusage_after_reap,
};
