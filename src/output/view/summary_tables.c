/* The tables over a job's ranks and nodes, and over a series' runs. */
#include "config.h"

#include "output/view/tables.h"

#include "output/view/headline.h"
#include "output/view/memory.h"
#include "record/figure.h"

bool figure_is_major(int figure)
{
	return figure == METRIC_WALL || figure == METRIC_CPU || figure == METRIC_PEAK_MEMORY ||
	       figure == METRIC_PEAK_MEMORY_UPPER || figure >= METRIC_COUNT;
}

bool next_rank_summary(struct summary_row *row, const struct ranks *ranks, size_t *cursor)
{
	static const struct metric_info of_mpi[] = {
		{ .label = "time in MPI", .unit = UNIT_PERCENT },
		{ .label = "outside MPI", .unit = UNIT_SECONDS }
	};

	while (*cursor <= FIGURE_COMPUTE) {
		int id = (int)(*cursor)++;
		const struct metric_info *info =
			id < METRIC_COUNT ? &metric_info[id] : &of_mpi[id - METRIC_COUNT];
		/* What the ranks of a node all share has no spread over them. */
		if (info->over_ranks == FOLD_SHARED || id == METRIC_OTHERS_CPU)
			continue;
		*row = (struct summary_row){ id, info->name, info->label, table_format(info->unit),
					     .over_ranks = ranks_spread(ranks, id) };
		if (row->over_ranks.max > 0)
			return true;
	}
	return false;
}

bool next_run_summary(struct summary_row *row, const struct record *record, size_t *cursor)
{
	while (record->series.counted > 1 && *cursor < figure_count(record)) {
		int number = (int)(*cursor)++;
		struct figure figure = figure_at(record, number);
		*row = (struct summary_row){ number, figure.name, figure.label,
					     figure_format(figure.name),
					     .over_runs = series_statistics(record, figure.name) };
		if (row->over_runs.max > 0)
			return true;
	}
	return false;
}

static void add_metrics(struct table *table, const double *metrics, const enum metric *columns)
{
	for (; *columns != METRIC_COUNT; columns++)
		table_cell(table, metric_info[*columns].label, metrics[*columns],
			   table_format(metric_info[*columns].unit));
}

void rank_cells(struct table *table, const struct record *record, const struct rank *rank)
{
	static const enum metric columns[] = { METRIC_WALL, METRIC_CPU,     METRIC_PEAK_MEMORY,
					       METRIC_READ, METRIC_WRITTEN, METRIC_COUNT };

	add_metrics(table, rank->metrics, columns);
	schema_cells(table, record, &rank_schema, rank);
}

void node_cells(struct table *table, const struct node *node, bool in_full)
{
	/* The brief table leads with memory, which a job must request for every node. */
	static const enum metric brief[] = { METRIC_PEAK_MEMORY, METRIC_CPU, METRIC_CPU_ENERGY,
					     METRIC_GPU_ENERGY, METRIC_COUNT };
	static const enum metric full[] = { METRIC_WALL,        METRIC_CPU,
					    METRIC_PEAK_MEMORY, METRIC_CPU_ENERGY,
					    METRIC_GPU_ENERGY,  METRIC_COUNT };

	table_cell(table, "ranks", node->rank_count, table_whole);
	add_metrics(table, node->metrics, in_full ? full : brief);
	table_cell(table, "needed",
		   in_full ? node->metrics[METRIC_PEAK_NEEDED] : notable_needed(node->metrics),
		   units_bytes);
	table_cell(table, "limit", node->memory_limit_bytes, units_bytes);
}

void describe_rank_exit(struct buf *text, const struct record *record, const struct rank *rank)
{
	struct buf description = { 0 };

	exit_describe(&description, &rank->exit, record);
	if (description.len == 0 && rank->exit.status != 0)
		buf_printf(&description, "exit status %d", rank->exit.status);
	if (description.len > 0)
		buf_printf(text, "; %s", description.data);
	buf_free(&description);
}
