#include "config.h"

#include "output/text/ranks.h"

#include "base/quote.h"
#include "output/text/text.h"
#include "output/view/table.h"

#include <stdio.h>

#define MOST_NODES 16

static struct quantity ratio(double value)
{
	struct quantity result;

	snprintf(result.text, sizeof(result.text), "%.2f", value);
	return result;
}

static void add_spread(struct table *table, struct spread spread, const char *label, enum unit unit)
{
	struct buf *name = spread.max > 0 ? table_row(table) : NULL;

	if (!name)
		return;
	buf_puts(name, label);
	table_cell(table, "min", spread.min, table_format(unit));
	table_cell(table, "rank", spread.min_rank, table_whole);
	table_cell(table, "mean", spread.mean, table_format(unit));
	table_cell(table, "max", spread.max, table_format(unit));
	table_cell(table, "rank", spread.max_rank, table_whole);
	table_cell(table, "imbalance", spread.max / spread.mean, ratio);
}

static void add_spreads(struct lines *lines, const struct ranks *ranks)
{
	struct table table = { 0 };

	for (int id = 0; id < METRIC_COUNT; id++)
		if (metric_info[id].over_ranks != FOLD_NODE_SUM)
			add_spread(&table, ranks_spread(ranks, id), metric_info[id].label,
				   metric_info[id].unit);
	add_spread(&table, ranks_spread(ranks, FIGURE_MPI_PERCENT), "time in MPI", UNIT_PERCENT);
	table_finish(&table, lines, "of each rank");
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
		const double *metrics = nodes[i].metrics;
		if (metrics[METRIC_PEAK_MEMORY] < least || !(name = table_row(&table)))
			continue;
		quote_visible(name, nodes[i].host);
		table_cell(&table, "ranks", (double)nodes[i].rank_count, table_whole);
		table_cell(&table, "memory", metrics[METRIC_PEAK_MEMORY], units_bytes);
		table_cell(&table, "cpu", metrics[METRIC_CPU], units_seconds);
		table_cell(&table, "cpu energy", metrics[METRIC_CPU_ENERGY],
			   table_format(UNIT_JOULES));
		table_cell(&table, "gpu energy", metrics[METRIC_GPU_ENERGY],
			   table_format(UNIT_JOULES));
	}
	table_finish_some(&table, lines, "node", ranks->node_count);
}

void ranks_summary(struct lines *lines, const struct ranks *ranks)
{
	if (ranks->count < 2)
		return;
	add_spreads(lines, ranks);
	add_nodes(lines, ranks);
}

static void describe_rank(struct buf *name, const struct record *record, const struct rank *rank)
{
	struct buf text = { 0 };

	buf_puts(&text, rank->host);
	if (rank->cpus)
		buf_printf(&text, ", CPUs %s", rank->cpus);
	if (rank->cores)
		buf_printf(&text, ", cores %s", rank->cores);
	if (rank->exit.status != 0) {
		buf_puts(&text, "; ");
		exit_describe(&text, &rank->exit, record);
	}
	quote_visible(name, buf_text(&text));
	buf_free(&text);
}

void ranks_each(struct lines *lines, const struct record *record)
{
	static const enum metric shown[] = { METRIC_WALL, METRIC_CPU, METRIC_PEAK_MEMORY,
					     METRIC_READ, METRIC_WRITTEN };
	struct table table = { 0 };
	struct buf *name;

	for (size_t i = 0; i < record->ranks.count && (name = table_row(&table)); i++) {
		const struct rank *rank = &record->ranks.list[i];
		describe_rank(name, record, rank);
		table_cell(&table, "rank", rank->rank, table_whole);
		for (size_t column = 0; column < COUNT_OF(shown); column++) {
			const struct metric_info *info = &metric_info[shown[column]];
			table_cell(&table, info->label, rank->metrics[shown[column]],
				   table_format(info->unit));
		}
		table_cell(&table, "in MPI", rank_figure(rank, FIGURE_MPI_PERCENT), table_percent);
		for (size_t event = 0; event < record->counter_count; event++)
			table_cell(&table, record->counters[event].name,
				   rank->counts ? rank->counts[event] : UNMEASURED, table_count);
	}
	table_finish(&table, lines, "where");
}
