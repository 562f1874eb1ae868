#include "config.h"

#include "record/advice.h"

#include "record/job_limits.h"
#include "record/memory_bounds.h"

/* A request is far from the use if half of it would have done. */
#define FAR 2
#define HEADROOM 1.2
/* The cgroup pays for timem itself too, and for what the kernel keeps of each thread. */
#define BYTES_OF_RANK (4 * MIB)
#define BYTES_OF_THREAD (64 * KIB)
/* Savings below these are not worth a line. */
#define LEAST_SAVING (256 * MIB)
#define LEAST_SAVING_S 1800
/* Leaves room for the code, which the needed memory lacks. And --mem=0 asks for a whole node. */
#define LEAST_REQUEST (50 * MIB)
#define SHORTEST_RUN_FOR_CPUS_S 1.0
/* Run times vary more than memory does, and a job's limit also covers its start. */
#define TIME_HEADROOM 1.5
#define START_S 60

static double round_up(double value, double step)
{
	/* Beyond that a double has no fraction, and may not fit the integer. */
	double whole = value / step < 1e16 ? (double)(uint64_t)(value / step) * step : value;
	return whole < value ? whole + step : whole;
}

/* These two round up to a figure that someone would type. */
static double tidy_size(double bytes)
{
	if (!(bytes < (double)(GIB * GIB)))
		return UNMEASURED;
	return round_up(MAX(bytes, LEAST_REQUEST), bytes > 4.0 * GIB     ? GIB
						   : bytes > 500.0 * MIB ? 100 * MIB
									 : 50 * MIB);
}

static double tidy_time(double seconds)
{
	if (!(seconds < LONGEST_RUN_S))
		return UNMEASURED;
	return round_up(seconds, seconds > 4 * 3600 ? 3600 : seconds > 3600 ? 900 : 300);
}

/* A record from before there was a `request` has these two only for a job of one task. */
static struct request request_of(const struct record *record)
{
	struct request request = record->request;

	if (record->job.scheduler == SCHEDULER_NONE) {
		request.memory_bytes = record->limits.slurm_memory_bytes;
		request.cpus = request.cpus_per_task = record->limits.slurm_cpus;
		request.tasks = request.nodes =
			measured(request.memory_bytes) || measured(request.cpus) ? 1 : UNMEASURED;
	}
	return request;
}

static bool covers_request(const struct record *record, const struct request *request)
{
	const struct ranks *ranks = &record->ranks;

	return (double)MAX(ranks->count, 1) >= request->tasks &&
	       (double)MAX(ranks->node_count, 1) >= request->nodes &&
	       ranks->count == (size_t)ranks->size && !record->exit.still_running &&
	       !record_find_note(record, "survivors") && !record_find_launcher(record);
}

/* The cores that the busiest task kept busy, so that a parallel phase counts. */
static double busiest_cores(const struct record *record)
{
	const struct ranks *ranks = &record->ranks;
	double percent = record->metrics[METRIC_CPU_PERCENT];
	double wait_s = record->metrics[METRIC_CPU_WAIT];

	for (size_t i = 0; i < record->timeline.count; i++)
		percent =
			fold(FOLD_MAX, percent, record->timeline.rows[i].value[COLUMN_CPU_PERCENT]);
	if (ranks->count > 1) {
		percent = fold(FOLD_MAX, percent / (double)ranks->count,
			       ranks_spread(ranks, METRIC_CPU_PERCENT).max);
		wait_s = ranks_spread(ranks, METRIC_CPU_WAIT).max;
	}
	return percent / 100 + fold(FOLD_MAX, 0, wait_s / record->metrics[METRIC_WALL]);
}

/* Unmeasured unless far fewer would have done. */
static double fewer_cpus(const struct record *record, const struct request *request)
{
	/* The mean says nothing of a parallel phase. A log has no timeline, but what came of it. */
	double wanted = record->advised_cpus;

	/* Readings in ticks make one busy core look like a little more. */
	if (record->timeline.count > 0)
		wanted = round_up(fold(FOLD_MAX, busiest_cores(record) - 0.25, 1), 1);
	return record->metrics[METRIC_WALL] >= SHORTEST_RUN_FOR_CPUS_S &&
			       measured(record->metrics[METRIC_CPU_PERCENT]) &&
			       wanted * FAR <= request->cpus_per_task
		       ? wanted
		       : UNMEASURED;
}

/* The most that any node needed, in any run of a series. */
struct memory_need {
	double bytes, per_cpu_bytes, virtual_bytes;
	double ranks, cpus;
	bool is_over_limit;
};

static void add_node(struct memory_need *need, const struct node *node, double cpus_per_task)
{
	const double *metrics = node->metrics;
	double cpus = measured_or(cpus_per_task * node->rank_count,
				  measured_or(node->cpus, node->rank_count));
	double used = measured_or(metrics[METRIC_PEAK_NEEDED], metrics[METRIC_PEAK_MEMORY]);

	need->is_over_limit |= used > node->memory_limit_bytes;
	/* In a record without the needed memory, only the cgroup's peak covers tmpfs files. */
	if (measured(used) && !measured(metrics[METRIC_PEAK_NEEDED]))
		used = fold(FOLD_MAX, used, metrics[METRIC_CGROUP_PEAK]);
	double own = (double)BYTES_OF_RANK * node->rank_count;
	double bytes = used * HEADROOM + own +
		       measured_or(metrics[METRIC_PEAK_THREADS], 1) * (double)BYTES_OF_THREAD;
	double virtual = metrics[METRIC_PEAK_VIRTUAL] * HEADROOM + own;

	need->bytes = fold(FOLD_MAX, need->bytes, bytes);
	need->per_cpu_bytes = fold(FOLD_MAX, need->per_cpu_bytes, bytes / cpus);
	need->virtual_bytes =
		fold(FOLD_MAX, need->virtual_bytes, (virtual < bytes ? bytes : virtual) / cpus);
	need->ranks = fold(FOLD_MAX, need->ranks, node->rank_count);
	need->cpus = fold(FOLD_MAX, need->cpus, cpus);
}

static struct memory_need find_need(const struct record *record, const struct request *request,
				    double cpus_per_task)
{
	struct memory_need need = { UNMEASURED, UNMEASURED, UNMEASURED, 1, 1, false };

	for (size_t i = 0; i < record_run_count(record); i++) {
		const struct record *run = &record_runs(record)[i];
		struct node alone = { .rank_count = 1,
				      .memory_limit_bytes = request->memory_bytes,
				      .cpus = request->cpus };
		memcpy(alone.metrics, run->metrics, sizeof(alone.metrics));
		if (run->ranks.count <= 1)
			add_node(&need, &alone, cpus_per_task);
		for (size_t k = 0; run->ranks.count > 1 && k < run->ranks.node_count; k++)
			add_node(&need, &run->ranks.nodes[k], cpus_per_task);
	}
	return need;
}

/* How much a killed job wanted is not known, so it gets twice what it had. */
static void double_memory(struct memory_need *need, double asked)
{
	need->bytes = fold(FOLD_MAX, need->bytes, asked * FAR);
	need->per_cpu_bytes = fold(FOLD_MAX, need->per_cpu_bytes, asked * FAR / need->cpus);
	need->virtual_bytes = fold(FOLD_MAX, need->virtual_bytes * FAR, need->per_cpu_bytes);
}

static double fitting_time(const struct record *record)
{
	double longest = 0;

	for (size_t i = 0; i < record_run_count(record); i++)
		longest = fold(FOLD_MAX, longest, record_runs(record)[i].metrics[METRIC_WALL]);
	longest *= (double)record_run_count(record) + record->series.warmups;
	return tidy_time(longest * TIME_HEADROOM + START_S);
}

static bool is_far(double fitting, double asked, double least_saving)
{
	return fitting * FAR <= asked && asked - fitting >= least_saving;
}

static enum advice_kind judge(const struct new_request *fitting, const struct request *asked,
			      double time_limit_s)
{
	/* Slurm tells whenever there is a limit, and the others seldom do. */
	bool is_untold =
		fitting->scheduler != SCHEDULER_SLURM && !measured(asked->memory_bytes) &&
		(measured(fitting->memory_bytes) || !submit_has_memory(fitting->scheduler));

	return is_untold || measured(fitting->cpus_per_task) ||
			       is_far(fitting->memory_bytes, asked->memory_bytes, LEAST_SAVING) ||
			       is_far(fitting->time_s, time_limit_s, LEAST_SAVING_S)
		       ? ADVICE_SMALLER
		       : ADVICE_SIMILAR;
}

struct advice advice_at_least(const struct record *record)
{
	struct request asked = request_of(record);
	enum scheduler scheduler = record->job.scheduler ? record->job.scheduler : SCHEDULER_SLURM;
	bool was_killed = record->exit.oom_victim != OOM_NOBODY;
	/* A job that failed or was stopped may not have reached its peak. */
	bool is_complete = !exit_is_failure(&record->exit);
	bool is_doubtful = record_needed_is_doubtful(record);
	struct advice advice = { 0 };

	if (!record_has_run(record) || !covers_request(record, &asked))
		return advice;
	struct memory_need need = find_need(record, &asked, UNMEASURED);
	bool has_outgrown =
		was_killed ? measured(asked.memory_bytes) : need.is_over_limit && !is_doubtful;
	double cpus = is_complete && !has_outgrown ? fewer_cpus(record, &asked) : UNMEASURED;
	need = find_need(record, &asked, cpus);
	if (was_killed)
		double_memory(&need, asked.memory_bytes);
	if (!submit_has_memory(scheduler) || (is_doubtful && !has_outgrown))
		need.bytes = need.per_cpu_bytes = need.virtual_bytes = UNMEASURED;

	advice.cpus_per_task = measured_or(cpus, asked.cpus_per_task);
	advice.request = (struct new_request){
		scheduler,
		asked.torque,
		tidy_size(need.bytes),
		tidy_size(need.per_cpu_bytes),
		tidy_size(need.virtual_bytes),
		.cpus_per_task = cpus,
		.cpus = measured(asked.cpus_per_task) ? need.cpus : UNMEASURED,
		.nodes = (double)MAX(record->ranks.node_count, 1),
		.ranks = need.ranks,
		.time_s = fitting_time(record),
	};
	double more_time = tidy_time(FAR * series_last_run(record)->limits.time_s);
	advice.lacks_memory = has_outgrown && measured(advice.request.memory_bytes);
	advice.lacks_time = record_ran_out_of_time(record) && measured(more_time);
	if (advice.lacks_time)
		advice.request.time_s = more_time;
	advice.kind = advice.lacks_memory || advice.lacks_time ? ADVICE_MORE
		      : is_complete ? judge(&advice.request, &asked, record->limits.time_s)
				    : ADVICE_FAILED;
	return advice;
}

/* Of a job that was cut short, it is only known what it lacked. */
static void keep_what_lacks(struct advice *advice)
{
	struct new_request *request = &advice->request;

	if (!advice->lacks_memory)
		request->memory_bytes = request->per_cpu_bytes = request->virtual_bytes =
			UNMEASURED;
	if (!advice->lacks_time)
		request->time_s = UNMEASURED;
}

struct advice advice_for(const struct record *record)
{
	struct advice advice = advice_at_least(record);

	if (advice.kind == ADVICE_FAILED)
		advice.kind = ADVICE_NONE;
	if (exit_is_failure(&record->exit))
		keep_what_lacks(&advice);
	return advice;
}

void advice_add(struct advice *all, const struct advice *more)
{
	static const size_t figures[] = {
		offsetof(struct advice, request.memory_bytes),
		offsetof(struct advice, request.per_cpu_bytes),
		offsetof(struct advice, request.virtual_bytes),
		offsetof(struct advice, request.cpus),
		offsetof(struct advice, request.nodes),
		offsetof(struct advice, request.ranks),
		offsetof(struct advice, request.time_s),
		offsetof(struct advice, cpus_per_task),
	};

	if (all->kind == ADVICE_NONE) {
		*all = *more;
		return;
	}
	bool are_cpus_known = measured(all->request.cpus) && measured(more->request.cpus);
	for (size_t i = 0; i < COUNT_OF(figures); i++) {
		double *figure = (double *)((char *)all + figures[i]);
		*figure =
			fold(FOLD_MAX, *figure, *(const double *)((const char *)more + figures[i]));
	}
	all->request.cpus = are_cpus_known ? all->request.cpus : UNMEASURED;
	/* There are fewer CPUs only if every job can do with fewer. */
	all->request.cpus_per_task =
		measured(all->request.cpus_per_task) && measured(more->request.cpus_per_task)
			? all->cpus_per_task
			: UNMEASURED;
	all->kind = MAX(all->kind, more->kind);
	all->lacks_memory |= more->lacks_memory;
	all->lacks_time |= more->lacks_time;
}

struct new_request advice_request(const struct advice *advice)
{
	struct advice shown = *advice;

	if (shown.kind == ADVICE_MORE)
		keep_what_lacks(&shown);
	return shown.request;
}

void advice_describe(struct buf *text, const struct advice *advice, const char *subject)
{
	const struct new_request shown = advice_request(advice), *request = &shown;
	struct buf resources = { 0 }, time = { 0 };

	submit_add_resources(&resources, request);
	submit_add_time(&time, request);
	if (advice->kind == ADVICE_MORE) {
		buf_printf(text, "try%s%s", buf_text(&resources), buf_text(&time));
		if (advice->lacks_memory)
			buf_printf(text, " for %s", subject);
	} else if (resources.len + time.len > 0) {
		buf_printf(text, "%s would have fitted %s",
			   buf_text(resources.len > 0 ? &resources : &time) + 1, subject);
		if (resources.len > 0 && time.len > 0)
			buf_printf(text, ", with%s", time.data);
		/* Many sites give memory by the CPU, and fewer CPUs would bring less. */
		if (resources.len > 0 && !measured(request->memory_bytes))
			buf_puts(text, " and as much memory as before");
	}
	if (request->nodes * request->ranks > 1 && measured(request->memory_bytes))
		buf_printf(text, ", at %.0f %s a node", request->ranks,
			   request->ranks == 1 ? "rank" : "ranks");
	buf_free(&resources);
	buf_free(&time);
}

void describe_advice(struct buf *text, const struct record *record)
{
	struct advice advice = advice_for(record);

	if (advice.lacks_memory)
		buf_puts(text, "the job outgrew its memory; ");
	if (advice.lacks_time)
		buf_puts(text, "the job ran out of time; ");
	/* The rest of the job's script may need more. */
	if (advice.kind > ADVICE_SIMILAR)
		advice_describe(text, &advice, "this command alone");
}
