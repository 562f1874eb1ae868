#include "config.h"

#include "record/findings.h"

#include "base/units.h"
#include "cluster/launch_command.h"
#include "record/job_limits.h"

/* A loss is worth a finding from this share of the wall time, and from this length. */
#define NOTABLE_SHARE 0.25
#define NOTABLE_S 0.3
/* MPI_Init alone can wait for half of this. */
#define NOTABLE_WAIT_OF_RANKS_S 1.0
#define NOTABLE_THROTTLING 0.1
#define NOTABLE_IMBALANCE 0.15
#define NEAR_LIMIT 0.9

#define FEWEST_SPARE_CORES 4
#define MOST_SERIAL_CORES 1.25
/* Where nobody asked for the cores, only a long run is worth making parallel. */
#define LONG_SERIAL_RUN_S 10.0
#define SERIAL_RUN_S 1.0

#define IDLE_GPU_PERCENT 2
#define BUSY_GPU_PERCENT 20
/* Drivers give the busy share over as much as a second. */
#define GPU_RUN_S 1.0
#define MOST_GPUS_NAMED 8

#define LONGEST_STAGE 60
#define LONGEST_LINE 400
#define MPI_WRAPPER "timem-mpi"

static bool is_notable(const struct record *record, double seconds, double share)
{
	return seconds >= NOTABLE_S && seconds >= share * record->metrics[METRIC_WALL];
}

/* "2.10 s (70% of the run)" */
static void add_part(struct buf *text, const struct record *record, double seconds)
{
	buf_printf(text, "%s (%.0f%% of the run)", units_seconds(seconds).text,
		   MIN(100 * seconds / record->metrics[METRIC_WALL], 100));
}

static void launcher_only(struct buf *text, const struct record *record)
{
	const char *launcher = record_find_launcher(record);
	struct buf line = { 0 };

	if (!launcher)
		return;
	buf_printf(text, "only the launcher was measured, not the tasks that %s started", launcher);
	for (char *const *word = record->command; *word; word++)
		if (same(base_name(*word), MPI_WRAPPER))
			return;
	if (!record->shell && launch_reach_of_command(record->command) &&
	    launch_command_wrap(&line, record->command, MPI_WRAPPER) && !line.failed &&
	    line.len <= LONGEST_LINE)
		buf_printf(text, "; to measure them, run: %s", line.data);
	else
		buf_printf(text,
			   "; to measure them, put " MPI_WRAPPER " before their program, as "
			   "in: %s " MPI_WRAPPER " ./app",
			   same(launcher, "flux-job") ? "flux run" : launcher);
	buf_free(&line);
}

static void near_memory_limit(struct buf *text, const struct record *record)
{
	struct limit_use use = record_memory_use(record);

	/* A job that was killed for memory has a line that says so. */
	if (use.share >= NEAR_LIMIT && record->exit.oom_victim == OOM_NOBODY)
		buf_printf(text,
			   "memory reached %.0f%% of the %s limit%s%s, where a job is slowed or "
			   "killed; "
			   "raise the limit",
			   100 * use.share, units_bytes(use.limit_bytes).text,
			   use.node ? " on " : "", use.node ? use.node : "");
}

static void near_time_limit(struct buf *text, const struct record *record)
{
	double left = record_time_left(record), limit = series_last_run(record)->limits.time_s;
	bool was_stopped = record_ran_out_of_time(record);

	if (!was_stopped && !(left <= (1 - NEAR_LIMIT) * limit))
		return;
	buf_puts(text, was_stopped ? "the job was stopped " : "the command ended ");
	if (left >= 1)
		buf_printf(text, "%s before", units_seconds(left).text);
	buf_printf(text, "%s the time limit", left >= 1 ? "" : "at");
	if (measured(limit))
		buf_printf(text, " of %s", units_seconds(limit).text);
	buf_puts(text, "; raise the limit");
}

static void throttled(struct buf *text, const struct record *record)
{
	if (!is_notable(record, record->metrics[METRIC_THROTTLED], NOTABLE_THROTTLING))
		return;
	buf_puts(text, "a CPU quota");
	if (record->limits.cpus_source == LIMIT_CGROUP)
		buf_printf(text, " of %s cores", units_plain(record->limits.cpus, 2).text);
	buf_puts(text, " throttled the job for ");
	add_part(text, record, record->metrics[METRIC_THROTTLED]);
	buf_puts(text, "; raise the quota");
}

/* Any number of threads may have waited while the job was throttled. */
double wait_beyond_quota(const struct record *record)
{
	const double *metrics = record->metrics;
	double threads = fold(FOLD_MAX, 1, metrics[METRIC_PEAK_THREADS]);

	return metrics[METRIC_CPU_WAIT] - fold(FOLD_MAX, 0, metrics[METRIC_THROTTLED]) * threads;
}

double cpu_time_denied(const struct record *record)
{
	const double *metrics = record->metrics;
	double wait = wait_beyond_quota(record), cpu = metrics[METRIC_CPU],
	       cpus = record->limits.cpus;
	double denied =
		measured(wait) ? fold(FOLD_MIN, wait, cpus * metrics[METRIC_WALL] - cpu) : 0;

	/* Several threads may have waited for each other, as when they are pinned to one core. */
	if (metrics[METRIC_PEAK_THREADS] > 1)
		denied = fold(FOLD_MIN, denied, metrics[METRIC_OTHERS_CPU]);
	return denied;
}

static void overloaded(struct buf *text, const struct record *record)
{
	double denied = cpu_time_denied(record), cpu = record->metrics[METRIC_CPU];

	if (is_notable(record, denied, NOTABLE_SHARE) && denied >= NOTABLE_SHARE * (cpu + denied) &&
	    !record_find_note(record, "binding"))
		buf_printf(
			text,
			"the machine was overloaded: the job waited %s for a core, so its wall "
			"time is unreliable; go by CPU time, or run it when the machine is quiet",
			units_seconds(wait_beyond_quota(record)).text);
}

static bool holds_gpu_memory(const struct record *record)
{
	return gpus_fold(record->gpus, record->gpu_count, FIGURE_JOB_PEAK_MEMORY, FOLD_MAX) > 0;
}

/* Its busy share; unmeasured if that may be other jobs' doing. */
static double busiest_own_gpu(const struct record *record)
{
	const struct note *doubt = record_find_note(record, "gpus");
	const struct note *busy = record_find_note(record, metric_info[METRIC_GPU_BUSY].name);

	if ((doubt && doubt->warning) ||
	    (busy && busy->reason == REASON_NOT_JOB_ALONE && !holds_gpu_memory(record)))
		return UNMEASURED;
	return gpus_fold(record->gpus, record->gpu_count, FIGURE_MEAN_BUSY, FOLD_MAX);
}

/* Its threads then rightly sleep, or spin on one core, while the GPU works. */
static bool keeps_gpu_busy(const struct record *record)
{
	return busiest_own_gpu(record) > 100 * (1 - NOTABLE_SHARE);
}

static void waiting(struct buf *text, const struct record *record)
{
	enum wait_cause cause = waits_longest(&record->waits);
	double idle = record->metrics[METRIC_IDLE], seconds = record->waits.seconds[cause];

	if (!is_notable(record, idle, NOTABLE_SHARE) || !(seconds > 0) || keeps_gpu_busy(record) ||
	    (record->ranks.count > 0 && idle < NOTABLE_WAIT_OF_RANKS_S))
		return;
	/* The job's programs wait for timem's planner in poll. */
	if (cause == WAIT_POLL && record_find_note(record, "planner"))
		return;
	buf_puts(text, "the job spent ");
	add_part(text, record, seconds);
	buf_printf(text, " %s; %s", wait_info[cause].words, wait_info[cause].remedy);
}

bool ranks_are_imbalanced(const struct record *record)
{
	struct spread compute = ranks_spread(&record->ranks, FIGURE_COMPUTE);

	return is_notable(record, compute.max - compute.mean, NOTABLE_IMBALANCE);
}

static void imbalance(struct buf *text, const struct record *record)
{
	struct spread compute = ranks_spread(&record->ranks, FIGURE_COMPUTE);

	/* A profile may have put the system time on the wrong side. */
	if (!ranks_are_imbalanced(record) ||
	    (record_find_note(record, "mpi_s") &&
	     compute.max - compute.mean < ranks_spread(&record->ranks, METRIC_SYS).max))
		return;
	buf_printf(
		text,
		"the ranks are imbalanced: the others waited for rank %d, which spent %s outside "
		"MPI against a mean of %s; even work would save up to ",
		compute.max_rank, units_seconds(compute.max).text,
		units_seconds(compute.mean).text);
	add_part(text, record, compute.max - compute.mean);
}

static void bottleneck(struct buf *text, const struct record *record)
{
	const struct process_cost *slowest = NULL;

	for (size_t i = 0; i < record->costs.process_count; i++)
		if (record->costs.processes[i].holdup_s > (slowest ? slowest->holdup_s : 0))
			slowest = &record->costs.processes[i];
	if (!slowest || !is_notable(record, slowest->holdup_s, NOTABLE_SHARE))
		return;
	process_cost_describe(text, slowest, LONGEST_STAGE);
	buf_puts(text, " is the bottleneck: the rest of its pipeline waited ");
	add_part(text, record, slowest->holdup_s);
	buf_puts(text, " for it; speed that stage up first");
}

static void serial(struct buf *text, const struct record *record)
{
	const struct limits *limits = &record->limits;
	double asked = measured_or(record->request.cpus_per_task, limits->slurm_cpus);
	double given = fold(FOLD_MAX, limits->cpus, asked);
	double busy = record->metrics[METRIC_CPU_PERCENT] / 100;
	bool was_asked = measured(asked) || limits->cpus_source != LIMIT_AFFINITY;

	if (given >= FEWEST_SPARE_CORES && busy > 1 - NOTABLE_SHARE && busy < MOST_SERIAL_CORES &&
	    record->ranks.count < 2 && !keeps_gpu_busy(record) &&
	    record->metrics[METRIC_WALL] >= (was_asked ? SERIAL_RUN_S : LONG_SERIAL_RUN_S))
		buf_printf(text,
			   "one core of %s was busy; give the job more threads or processes%s",
			   units_plain(given, 2).text, was_asked ? ", or ask for fewer cores" : "");
}

static bool is_idle(const struct gpu *gpu)
{
	return gpu->figure[FIGURE_MEAN_BUSY] < IDLE_GPU_PERCENT;
}

/* A machine's GPUs are no concern of a job that neither used one nor got them from a scheduler. */
static bool should_use_gpus(const struct record *record)
{
	double busiest = busiest_own_gpu(record), wall = record->metrics[METRIC_WALL];

	return measured(busiest) && wall >= GPU_RUN_S &&
	       (busiest >= BUSY_GPU_PERCENT || record->job.scheduler ||
		(holds_gpu_memory(record) && wall >= LONG_SERIAL_RUN_S));
}

static void idle_gpu(struct buf *text, const struct record *record)
{
	size_t count = record->gpu_count, idle = 0;

	for (size_t i = 0; i < count; i++)
		idle += is_idle(&record->gpus[i]);
	if (idle == 0 || !should_use_gpus(record))
		return;
	if (idle == count) {
		if (count > 1)
			buf_printf(text, "all %zu GPUs were idle", count);
		else
			buf_puts(text, "the GPU was idle");
		buf_puts(text, "; check that the program was built for GPUs and set to use them");
		buf_puts(text, record->job.scheduler ? ", or ask for none" : "");
		return;
	}
	buf_printf(text, "%zu of %zu GPUs %s idle", idle, count, idle > 1 ? "were" : "was");
	for (size_t i = 0, named = 0; i < count && idle <= MOST_GPUS_NAMED; i++)
		if (is_idle(&record->gpus[i]))
			buf_printf(text, "%s%zu", named++ ? ", " : " (gpu ", i);
	buf_printf(text, "%s; %s, or %s only %zu", idle <= MOST_GPUS_NAMED ? ")" : "",
		   record->ranks.count > 1 ? "give each rank a GPU of its own"
					   : "spread the work over them all",
		   record->job.scheduler ? "ask for" : "give the job", count - idle);
}

/* A rule adds its sentence, or nothing. */
static const struct {
	const char *code;
	void (*rule)(struct buf *text, const struct record *record);
	bool needs_tasks; /* of a launcher, which only waits for them, it would say nothing of use
			   */
} rules[] = {
	{ "launcher_only", launcher_only, false },
	{ "near_limit", near_time_limit, false },
	{ "throttled", throttled, false },
	{ "overloaded", overloaded, false },
	{ "waiting", waiting, true },
	{ "imbalance", imbalance, false },
	{ "bottleneck", bottleneck, false },
	{ "near_limit", near_memory_limit, false },
	{ "idle_gpu", idle_gpu, true },
	{ "serial", serial, true },
};

const char *next_finding(struct buf *text, const struct record *record, size_t *cursor)
{
	while (*cursor < COUNT_OF(rules) && record_has_run(record)) {
		size_t id = (*cursor)++;
		buf_truncate(text, 0);
		rules[id].rule(text, record);
		if (text->len > 0 && !(rules[id].needs_tasks && record_find_launcher(record)))
			return rules[id].code;
	}
	return NULL;
}
