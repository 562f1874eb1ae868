#include "config.h"

#include "sources/limits/contention.h"

#include "base/clock.h"
#include "base/cpuset.h"
#include "base/file.h"
#include "base/scan.h"
#include "sources/sources.h"

#include <unistd.h>

/* /proc/stat counts in ticks, and is too costly for a briefer run. */
#define FIRST_READING (100 * MILLISECOND)

void contention_begin(struct contention *contention, struct cgroup *cpu, double cores)
{
	contention->has_controller = cpu->version != 0;
	if (!measured(cores)) {
		cgroup_free(cpu);
		return;
	}
	cgroup_go_to_quota(cpu, cores);
	contention->quota = *cpu;
	contention->has_controller = cgroup_throttling(cpu, &contention->throttling);
}

/* Since boot, on the CPUs that the job may use. A hypervisor's other guests count too. */
static double busy_seconds(const struct job *job)
{
	enum {
		IDLE = 3,
		IO_WAIT,
		FIELDS = 8
	};
	struct buf text = { 0 };
	struct cpuset allowed;
	uint64_t cpu, ticks, sum = 0;

	if (cpuset_of(job->plan->attach, &allowed))
		file_read(&text, "/proc/stat");
	for (const char *line = text.data; line && after_prefix(line, "cpu");
	     line = scan_next_line(line)) {
		const char *cursor = after_prefix(line, "cpu");
		if (*cursor == ' ' || !scan_number(&cursor, &cpu) || !cpuset_has(&allowed, cpu))
			continue;
		for (int i = 0; i < FIELDS && scan_number(&cursor, &ticks); i++)
			sum += i == IDLE || i == IO_WAIT ? 0 : ticks;
	}
	buf_free(&text);
	return sum > 0 ? (double)sum / (double)sysconf(_SC_CLK_TCK) : UNMEASURED;
}

void contention_mark(struct contention *contention, const struct job *job)
{
	if (contention->is_marked || clock_now() - job->start < FIRST_READING)
		return;
	contention->is_marked = true;
	contention->others_before_s = busy_seconds(job) - tree_source_cpu(job);
}

/* The kernel adds up the time of each CPU, so the periods in which it throttled are a bound. */
static double throttled_seconds(const struct contention *contention)
{
	const struct cgroup_throttling *before = &contention->throttling;
	struct cgroup_throttling now;

	if (!contention->quota.version)
		return 0;
	if (!cgroup_throttling(&contention->quota, &now))
		return UNMEASURED;
	return MIN(now.seconds - before->seconds,
		   now.throttled_periods_s - before->throttled_periods_s);
}

void contention_finish(const struct contention *contention, const struct job *job)
{
	struct record *record = job->record;
	const double *metrics = record->metrics;
	double throttled = contention->has_controller ? throttled_seconds(contention) : UNMEASURED;
	double others = contention->is_marked
				? busy_seconds(job) - metrics[METRIC_USER] - metrics[METRIC_SYS] -
					  contention->others_before_s
				: UNMEASURED;

	if (measured(throttled))
		record_observe(record, METRIC_THROTTLED,
			       MIN(MAX(throttled, 0), metrics[METRIC_WALL]));
	else
		record_note(record, metric_info[METRIC_THROTTLED].name, REASON_NOT_SUPPORTED,
			    "no cgroup here tells of its CPU quota");
	if (measured(others))
		record_observe(record, METRIC_OTHERS_CPU, MAX(others, 0));
	else
		record_note(record, metric_info[METRIC_OTHERS_CPU].name, REASON_ENDED_EARLY,
			    "needs /proc/stat, and 0.1 s of a run with no fixed rate of samples");
}
