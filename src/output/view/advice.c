/* What to ask Slurm for next time. */
#include "config.h"

#include "output/view/headline.h"

#include "record/memory_bounds.h"

/* A request is far from the use if half of it would have done. */
#define FAR 2
#define HEADROOM 1.2
/* Savings below this are not worth a line. */
#define LEAST_SAVING (256 * MIB)
/* Leaves room for the code, which the needed memory lacks. And --mem=0 would ask for a whole node.
 */
#define LEAST_REQUEST (50 * MIB)
#define SHORTEST_RUN_FOR_CPUS_S 1.0

static double round_up(double value, double step)
{
	/* Beyond that a double has no fraction, and may not fit the integer. */
	double whole = value / step < 1e16 ? (double)(uint64_t)(value / step) * step : value;
	return whole < value ? whole + step : whole;
}

/* Rounds up to a figure that someone would type. */
static double tidy_size(double bytes)
{
	return round_up(MAX(bytes, LEAST_REQUEST), bytes > 4.0 * GIB     ? GIB
						   : bytes > 500.0 * MIB ? 100 * MIB
									 : 50 * MIB);
}

static void add_mem_option(struct buf *text, double bytes)
{
	bool whole_gib = (uint64_t)bytes % GIB == 0;
	buf_printf(text, "--mem=%.0f%c", bytes / (whole_gib ? GIB : MIB), whole_gib ? 'G' : 'M');
}

/* The tree does not hold the work of a command that hands it to Slurm's daemons. */
static bool launches_steps(const struct record *record)
{
	for (size_t i = 0; i < record->costs.program_count; i++)
		if (same(record->costs.programs[i].name, "srun"))
			return true;
	return record->command[0] && same(base_name(record->command[0]), "srun");
}

/* The cores that the job kept busy in its busiest period, so that a parallel phase counts. */
static double busiest_cores(const struct record *record)
{
	double percent = record->metrics[METRIC_CPU_PERCENT];

	for (size_t i = 0; i < record->timeline.count; i++)
		percent =
			fold(FOLD_MAX, percent, record->timeline.rows[i].value[COLUMN_CPU_PERCENT]);
	return percent / 100;
}

/* 0 unless far fewer would have done. */
static double fitting_cpus(const struct record *record)
{
	double wall = record->metrics[METRIC_WALL];
	double waiting = fold(FOLD_MAX, 0, record->metrics[METRIC_CPU_WAIT] / wall);
	/* Readings in ticks make one busy core look like a little more. */
	double wanted = round_up(MAX(busiest_cores(record) + waiting - 0.25, 1), 1);

	return wall >= SHORTEST_RUN_FOR_CPUS_S && wanted * FAR <= record->limits.slurm_cpus ? wanted
											    : 0;
}

/* A request has to fit every run of a series, not the median. */
static double highest(const struct record *record, enum metric metric)
{
	double most = record->metrics[metric];

	for (size_t i = 0; i < record->series.count; i++)
		most = fold(FOLD_MAX, most, record->series.runs[i].metrics[metric]);
	return most;
}

void advice_for_slurm(struct buf *text, const struct record *record)
{
	double asked = record->limits.slurm_memory_bytes;
	double needed = highest(record, METRIC_PEAK_NEEDED);
	double used = measured(needed) ? needed : highest(record, METRIC_PEAK_MEMORY);
	bool is_doubtful = record_needed_is_doubtful(record);

	if (!measured(used) || launches_steps(record))
		return;
	if (measured(asked) &&
	    (record->exit.oom_victim != OOM_NOBODY || (used > asked && !is_doubtful))) {
		buf_puts(text, "the job outgrew its memory; try ");
		add_mem_option(text,
			       tidy_size(record->exit.oom_victim ? asked * FAR : used * HEADROOM));
		return;
	}
	/* A job that failed or was stopped may not have reached its peak. */
	if (record->exit.status != 0)
		return;

	double cpus = fitting_cpus(record);
	if (is_doubtful) {
		if (cpus > 0)
			buf_printf(text,
				   "--cpus-per-task=%.0f would have fitted, with as much memory",
				   cpus);
		return;
	}
	/* In a record without the needed memory, only the cgroup's peak covers tmpfs files. */
	if (!measured(needed))
		used = fold(FOLD_MAX, used, highest(record, METRIC_CGROUP_PEAK));
	double fitting = tidy_size(used * HEADROOM);
	if (cpus == 0 && !(fitting * FAR <= asked && asked - fitting >= LEAST_SAVING))
		return;
	/* Always, since many sites give memory by the CPU, and fewer CPUs would bring less. */
	add_mem_option(text, fitting);
	if (cpus > 0)
		buf_printf(text, " --cpus-per-task=%.0f", cpus);
	buf_puts(text, " would have fitted");
}
