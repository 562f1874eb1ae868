#include "config.h"

#include "output/text/preload.h"

#include "base/quote.h"
#include "output/text/counters.h"
#include "output/view/table.h"

#include <stdio.h>
#include <stdlib.h>

/* The costliest are shown; the record has all. */
#define MOST_REGIONS 60
#define MOST_THREADS 20
#define LONGEST_NAME 100
#define DEEPEST_INDENT 30

static void add_heap_line(struct lines *lines, const char *label, const struct heap_use *use)
{
	if (!(use->allocations > 0))
		return;
	line_begin(lines, label, units_bytes(use->peak_bytes).text);
	line_detail(lines, "", "peak of one process; %s %s of %s in all",
		    table_count(use->allocations).text,
		    use->allocations == 1 ? "allocation" : "allocations",
		    units_bytes(use->allocated_bytes).text);
	line_end(lines);
}

static void add_balance_line(struct lines *lines, const struct preload_data *preload)
{
	double most = 0, sum = 0;

	if (preload->thread_count < 2)
		return;
	for (size_t i = 0; i < preload->thread_count; i++) {
		most = MAX(most, preload->threads[i].cpu_s);
		sum += preload->threads[i].cpu_s;
	}
	double mean = sum / (double)preload->thread_count;
	line_begin(lines, "threads", table_whole((double)preload->thread_count).text);
	line_detail(lines, "", "the busiest used %s", units_seconds(most).text);
	if (mean > 0)
		line_detail(lines, ", ", "%.1f times the mean", most / mean);
	line_end(lines);
}

void preload_lines(struct lines *lines, const struct record *record)
{
	add_heap_line(lines, "heap", &record->preload.heap[HEAP_HOST]);
	add_heap_line(lines, "gpu heap", &record->preload.heap[HEAP_DEVICE]);
	add_balance_line(lines, &record->preload);
}

static void add_counts(struct table *table, const struct record *record, const struct count *counts)
{
	for (size_t i = 0; i < record->counter_count; i++) {
		const struct counter *counter = &record->counters[i];
		bool is_clock = counter_is_clock(counter);
		table_cell(table, counter->name, counts[i].value / (is_clock ? 1e9 : 1),
			   is_clock ? units_seconds : table_count);
	}
}

static struct quantity any_number(double value)
{
	struct quantity result;

	snprintf(result.text, sizeof(result.text),
		 value > -1e15 && value < 1e15 && value == (double)(int64_t)value ? "%.0f" : "%.6g",
		 value);
	return result;
}

static void add_component(struct table *table, const struct component *component, double value)
{
	char heading[2 * COMPONENT_LABEL_SIZE + 4];

	if (value >= 0 && (same(component->unit, "s") || same(component->unit, "bytes"))) {
		table_cell(table, component->name, value,
			   same(component->unit, "s") ? units_seconds : units_bytes);
		return;
	}
	snprintf(heading, sizeof(heading), component->unit[0] ? "%s (%s)" : "%s", component->name,
		 component->unit);
	table_cell(table, heading, value, any_number);
}

static double if_positive(double value)
{
	return value > 0 ? value : UNMEASURED;
}

static void add_region(struct table *table, const struct record *record,
		       const struct region *region)
{
	struct buf *name = table_row(table);
	char shortened[LONGEST_NAME + 1];

	if (!name)
		return;
	snprintf(shortened, sizeof(shortened), "%s", region->name);
	buf_printf(name, "%*s", 2 * (int)MIN(region->depth, DEEPEST_INDENT), "");
	quote_visible(name, shortened);
	buf_puts(name, strlen(region->name) > LONGEST_NAME ? "..." : "");

	table_cell(table, "calls", region->calls, table_whole);
	table_cell(table, "wall", region->wall_s, units_seconds);
	table_cell(table, "longest rank",
		   record->ranks.count > 1 ? region->longest_wall_s : UNMEASURED, units_seconds);
	table_cell(table, "cpu", region->cpu_s, units_seconds);
	table_cell(table, "barrier wait", if_positive(region->barrier_wait_s), units_seconds);
	add_counts(table, record, region->counts);
	table_cell(table, "gpu energy", region->gpu_energy_j, table_format(UNIT_JOULES));
	table_cell(table, "gpu power", region->gpu_mean_power_w, table_format(UNIT_WATTS));
	table_cell(table, "gpu memory", region->gpu_peak_memory_bytes, units_bytes);
	table_cell(table, "allocations", if_positive(region->heap[HEAP_HOST].allocations),
		   table_count);
	table_cell(table, "allocated", if_positive(region->heap[HEAP_HOST].allocated_bytes),
		   units_bytes);
	table_cell(table, "heap peak", region->heap[HEAP_HOST].peak_bytes, units_bytes);
	table_cell(table, "gpu allocated", if_positive(region->heap[HEAP_DEVICE].allocated_bytes),
		   units_bytes);
	for (int i = 0; i < COMPONENTS_MOST; i++)
		add_component(table, &record->preload.components[i], region->components[i]);
}

/* A region takes at least as long as any inside it, so what is shown is still a tree. */
void region_table(struct table *table, const struct record *record, size_t most)
{
	const struct region *regions = record->preload.regions;
	size_t count = record->preload.region_count;
	double least = count ? table_threshold(&regions->wall_s, sizeof(*regions), count, most) : 0;

	for (size_t i = 0; i < count && table->row_count < 2 * most; i++)
		if (regions[i].wall_s >= least)
			add_region(table, record, &regions[i]);
}

void thread_table(struct table *table, const struct record *record, size_t most)
{
	const struct thread_use *threads = record->preload.threads;
	size_t count = record->preload.thread_count;
	double least = count ? table_threshold(&threads->cpu_s, sizeof(*threads), count, most) : 0;
	struct buf *name;

	for (size_t i = 0; i < count && table->row_count < 2 * most; i++) {
		if (threads[i].cpu_s < least || !(name = table_row(table)))
			continue;
		quote_shell(name, threads[i].name);
		table_cell(table, "rank", record->ranks.count > 1 ? threads[i].rank : UNMEASURED,
			   table_whole);
		table_cell(table, "pid", threads[i].pid, table_whole);
		table_cell(table, "tid", threads[i].tid, table_whole);
		table_cell(table, "cpu", threads[i].cpu_s, units_seconds);
		add_counts(table, record, threads[i].counts);
	}
}

static int by_time(const void *left, const void *right)
{
	const struct call_sum *a = left, *b = right;
	return a->wall_s != b->wall_s ? (a->wall_s < b->wall_s ? 1 : -1) : strcmp(a->name, b->name);
}

void call_table(struct table *table, const struct preload_data *preload)
{
	struct call_sum *sums =
		preload->call_count ? calloc(preload->call_count, sizeof(*sums)) : NULL;
	struct buf *name;

	if (!sums)
		return;
	memcpy(sums, preload->calls, preload->call_count * sizeof(*sums));
	qsort(sums, preload->call_count, sizeof(*sums), by_time);
	for (size_t i = 0; i < preload->call_count && (name = table_row(table)); i++) {
		const struct call_sum *sum = &sums[i];
		quote_visible(name, sum->name);
		table_cell(table, "calls", sum->calls, table_whole);
		table_cell(table, "wall", sum->wall_s, units_seconds);
		table_cell(table, "bytes", if_positive(sum->bytes), units_bytes);
	}
	free(sums);
}

void preload_tables(struct lines *lines, const struct record *record)
{
	struct table table = { 0 };

	region_table(&table, record, MOST_REGIONS);
	table_finish_some(&table, lines, "region", record->preload.region_count);
	thread_table(&table, record, MOST_THREADS);
	table_finish_some(&table, lines, "thread", record->preload.thread_count);
	call_table(&table, &record->preload);
	table_finish(&table, lines, "function");
}
