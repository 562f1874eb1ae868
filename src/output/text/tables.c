/* The tables below the text report. The record has whatever they leave out. */
#include "config.h"

#include "output/text/text.h"

#include "base/quote.h"
#include "output/view/headline.h"
#include "output/view/kernel_tables.h"
#include "output/view/memory.h"
#include "output/view/tables.h"

#define MOST_PROGRAMS 15
#define MOST_PROCESSES 10
#define MOST_REGIONS 60
#define MOST_REFUSALS 20
#define MOST_THREADS 20
#define MOST_NODES 16
#define MOST_KERNELS 15

static struct quantity fine_percent(double value)
{
	return units_printf("%s%%", units_plain(value, value < 9.95).text);
}

static bool is_shown(const struct lines *lines, const struct record *record, int figure,
		     size_t *folded)
{
	if (memory_figure_is_minor(record, figure) || figure == METRIC_OTHERS_CPU ||
	    (figure == METRIC_IDLE && !idle_is_notable(record)))
		return false;
	*folded += lines->folds && !figure_is_major(figure);
	return !lines->folds || figure_is_major(figure);
}

static void add_runs(struct lines *lines, const struct record *record)
{
	struct table table = { 0 };
	struct summary_row row;
	size_t folded = 0;
	struct buf *name;

	for (size_t i = 0; next_run_summary(&row, record, &i);) {
		const struct statistics *all = &row.over_runs;
		if (!is_shown(lines, record, row.figure, &folded) || !(name = table_row(&table)))
			continue;
		quote_visible(name, row.label);
		table_cell(&table, "min", all->min, row.format);
		table_cell(&table, "median", all->median, row.format);
		table_cell(&table, "mean", all->mean, row.format);
		table_cell(&table, "max", all->max, row.format);
		table_cell(&table, "stddev", all->stddev, row.format);
		table_cell(&table, "of mean", 100 * all->stddev / all->mean, fine_percent);
	}
	table_finish(&table, lines, "of each run");
	lines_say_folded(lines, folded);
}

static struct quantity ratio(double value)
{
	return units_printf("%.2f", value);
}

static void add_ranks(struct lines *lines, const struct record *record)
{
	struct table table = { 0 };
	struct summary_row row;
	size_t folded = 0;
	struct buf *name;

	for (size_t i = 0; next_rank_summary(&row, &record->ranks, &i);) {
		const struct spread *spread = &row.over_ranks;
		if (!is_shown(lines, record, row.figure, &folded) || !(name = table_row(&table)))
			continue;
		buf_puts(name, row.label);
		table_cell(&table, "min", spread->min, row.format);
		table_cell(&table, "rank", spread->min_rank, table_whole);
		table_cell(&table, "mean", spread->mean, row.format);
		table_cell(&table, "max", spread->max, row.format);
		table_cell(&table, "rank", spread->max_rank, table_whole);
		table_cell(&table, "imbalance", spread->max / spread->mean, ratio);
	}
	table_finish(&table, lines, "of each rank");
	lines_say_folded(lines, folded);
}

/* Those with the most memory, since a job must ask for that on every node. */
static void add_nodes(struct lines *lines, const struct ranks *ranks)
{
	const struct node *nodes = ranks->nodes;
	double least = ranks->node_count
			       ? table_threshold(&nodes->metrics[METRIC_PEAK_MEMORY],
						 sizeof(*nodes), ranks->node_count, MOST_NODES)
			       : 0;
	struct table table = { 0 };
	struct buf *name;

	for (size_t i = 0; i < ranks->node_count && table.row_count < 2 * MOST_NODES; i++) {
		if (nodes[i].metrics[METRIC_PEAK_MEMORY] < least || !(name = table_row(&table)))
			continue;
		quote_visible(name, nodes[i].host);
		node_cells(&table, &nodes[i], false);
	}
	table_finish_some(&table, lines, "node", ranks->node_count);
}

void summary_tables(struct lines *lines, const struct record *record)
{
	add_runs(lines, record);
	if (record->ranks.count < 2)
		return;
	add_ranks(lines, record);
	add_nodes(lines, &record->ranks);
}

void each_rank_table(struct lines *lines, const struct record *record)
{
	struct table table = { 0 };
	struct buf *name;

	for (size_t i = 0; i < record->ranks.count && (name = table_row(&table)); i++) {
		const struct rank *rank = &record->ranks.list[i];
		struct buf place = { 0 };
		buf_puts(&place, rank->host);
		if (rank->binding.cpus)
			buf_printf(&place, ", CPUs %s", rank->binding.cpus);
		if (rank->binding.cores)
			buf_printf(&place, ", cores %s", rank->binding.cores);
		describe_rank_exit(&place, record, rank);
		quote_visible(name, buf_text(&place));
		buf_free(&place);
		table_cell(&table, "rank", rank->rank, table_whole);
		rank_cells(&table, record, rank);
	}
	table_finish(&table, lines, "where");
}

void preload_tables(struct lines *lines, const struct record *record, bool is_flat)
{
	const struct preload_data *preload = &record->preload;
	struct table table = { 0 };

	table_finish_some(&table, lines, "region",
			  region_table(&table, record, is_flat, MOST_REGIONS));
	refusal_table(&table, record, MOST_REFUSALS);
	table_finish_some(&table, lines, "not timed", preload->patches.refused_count);
	thread_table(&table, record, MOST_THREADS);
	table_finish_some(&table, lines, "thread", preload->thread_count);
	library_call_table(&table, record);
	table_finish(&table, lines, "function");
	table_finish_some(&table, lines, "kernel", kernels_table(&table, record, MOST_KERNELS));
	table_finish_some(&table, lines, "copy", copies_table(&table, record, MOST_KERNELS));
	table_finish_some(&table, lines, "device",
			  kernel_devices_table(&table, record, MOST_NODES));
}

void programs_text(struct lines *lines, const struct record *record)
{
	struct table table = { 0 };

	programs_table(&table, record, MOST_PROGRAMS);
	table_finish(&table, lines, "program");
	processes_table(&table, record, MOST_PROCESSES);
	table_finish(&table, lines, "process");
}
