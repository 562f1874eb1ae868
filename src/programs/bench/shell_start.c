#include "config.h"

#include "programs/bench/shell_start.h"

#include "base/units.h"

#define MOST_RUNS 25
#define FEWEST_RUNS 5
#define LONGEST_S 0.2
/* What would be left of a briefer run is mostly the error of the subtraction. */
#define BRIEFEST_RUN 1.25

bool shell_start_measure(struct shell_start *start, struct runner *runner)
{
	double walls[MOST_RUNS], cpus[MOST_RUNS], spent_s = 0;
	size_t count = 0;

	if (!runner->all->options->shell)
		return true;
	command_line_locate(&runner->all->empty_shell);
	while (count < MOST_RUNS && (count < FEWEST_RUNS || spent_s < LONGEST_S)) {
		struct record record;
		bool goes_on = runner_run_empty_shell(runner, &record);
		spent_s += walls[count] = record.metrics[METRIC_WALL];
		cpus[count++] = record.metrics[METRIC_CPU];
		record_free(&record);
		if (!goes_on)
			return false;
	}
	/* That sorts them. A busy moment must not take too much off every run. */
	statistics_of(walls, count);
	statistics_of(cpus, count);
	*start = (struct shell_start){ walls[count / 4], measured_or(cpus[count / 4], 0) };
	return true;
}

/* The kernel's split of so little CPU time is a matter of chance, so each run keeps its own. */
static void subtract(const struct shell_start *start, struct record *run)
{
	double *metrics = run->metrics, cpu_s = metrics[METRIC_CPU];
	double share = cpu_s > start->cpu_s ? 1 - start->cpu_s / cpu_s : 0;

	metrics[METRIC_WALL] -= start->wall_s;
	metrics[METRIC_USER] *= share;
	metrics[METRIC_SYS] *= share;
	if (metrics[METRIC_IDLE] > metrics[METRIC_WALL])
		metrics[METRIC_IDLE] = metrics[METRIC_WALL];
	record_derive(run);
	record_note(run, metric_info[METRIC_WALL].name, REASON_REMARK,
		    "less %s for the start of the shell, and the CPU time less %s",
		    units_seconds(start->wall_s).text, units_seconds(start->cpu_s).text);
}

void shell_start_subtract(const struct shell_start *start, struct benchmarks *all)
{
	all->shell_start_s = start->wall_s;
	benchmarks_for_each(all, each)
		for (size_t i = 0; i < each->builder.series.counted; i++)
			all->has_shell_start |= each->walls[i] < BRIEFEST_RUN * start->wall_s;
	if (start->wall_s == 0 || all->has_shell_start)
		return;
	benchmarks_for_each(all, each) {
		const struct series *series = &each->builder.series;
		for (size_t i = 0; i < MIN(series->counted, series->count); i++)
			subtract(start, &series->runs[i]);
	}
}
