#include "config.h"

#include "record/round.h"

#include "base/units.h"

#include <stdlib.h>

#define MICRO 6
#define NANO 9
#define COVERAGE_DECIMALS 4
#define CPUS_DECIMALS 3

double round_as_saved(double value, int decimals)
{
	return isfinite(value) ? strtod(units_plain(value, decimals).text, NULL) : value;
}

static void keep(double *value, int decimals)
{
	*value = round_as_saved(*value, decimals);
}

static void round_metrics(double *metrics)
{
	for (int id = 0; id < METRIC_COUNT; id++)
		keep(&metrics[id], unit_decimals(metric_info[id].unit));
}

static void round_counts(struct count *counts, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		keep(&counts[i].value, 0);
		keep(&counts[i].coverage, COVERAGE_DECIMALS);
	}
}

static void round_costs(struct costs *costs)
{
	for (size_t i = 0; i < costs->process_count; i++) {
		keep(&costs->processes[i].cpu_s, MICRO);
		keep(&costs->processes[i].start_s, MICRO);
		keep(&costs->processes[i].end_s, MICRO);
	}
	for (size_t i = 0; i < costs->program_count; i++)
		keep(&costs->programs[i].cpu_s, MICRO);
}

static void round_inside(struct preload_data *preload, size_t counters)
{
	for (size_t i = 0; i < preload->thread_count; i++) {
		keep(&preload->threads[i].cpu_s, MICRO);
		round_counts(preload->threads[i].counts, counters);
	}
	for (size_t i = 0; i < preload->region_count; i++) {
		struct region *region = &preload->regions[i];
		keep(&region->wall_s, NANO);
		keep(&region->longest_wall_s, NANO);
		keep(&region->cpu_s, NANO);
		keep(&region->barrier_wait_s, NANO);
		keep(&region->gpu_energy_j, MICRO);
		keep(&region->gpu_mean_power_w, MICRO);
		round_counts(region->counts, counters);
	}
	for (size_t i = 0; i < preload->call_count; i++)
		keep(&preload->calls[i].wall_s, NANO);
}

static void round_ranks(struct ranks *ranks, size_t counters)
{
	for (size_t i = 0; i < ranks->count; i++) {
		struct rank *rank = &ranks->list[i];
		round_metrics(rank->metrics);
		keep(&rank->mpi_s, MICRO);
		for (size_t event = 0; rank->counts && event < counters; event++)
			keep(&rank->counts[event], 0);
	}
	for (size_t i = 0; i < ranks->node_count; i++)
		round_metrics(ranks->nodes[i].metrics);
}

static void round_run(struct record *run)
{
	round_metrics(run->metrics);
	keep(&run->limits.cpus, CPUS_DECIMALS);
	for (size_t i = 0; i < run->counter_count; i++) {
		keep(&run->counters[i].value, 0);
		keep(&run->counters[i].coverage, COVERAGE_DECIMALS);
	}
	for (size_t i = 0; i < run->gpu_count; i++)
		for (int id = 0; id < FIGURE_COUNT; id++)
			keep(&run->gpus[i].figure[id], unit_decimals(gpu_figure_info[id].unit));
	for (size_t i = 0; i < run->timeline.count; i++)
		for (int id = 0; id < COLUMN_COUNT; id++)
			keep(&run->timeline.rows[i].value[id], unit_decimals(column_info[id].unit));
	round_costs(&run->costs);
	round_inside(&run->preload, run->counter_count);
	round_ranks(&run->ranks, run->counter_count);
}

void record_round(struct record *record)
{
	round_run(record);
	for (size_t i = 0; i < record->series.count; i++)
		round_run(&record->series.runs[i]);
}
