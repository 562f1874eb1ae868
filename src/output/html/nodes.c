#include "config.h"

#include "output/html/parts.h"

#include "output/html/html.h"
#include "output/html/html_table.h"
#include "output/html/rank_chart.h"
#include "output/view/tables.h"

#include <stdlib.h>

/* The table has every node up to this number, and beyond it the extremes. */
#define MOST_ROWS 64
#define MOST_EXTREMES 5

static const char *node_host(const void *ranks, size_t member)
{
	return ((const struct ranks *)ranks)->nodes[member].host;
}

static double node_value(const void *ranks, size_t member, int figure)
{
	return ((const struct ranks *)ranks)->nodes[member].metrics[figure];
}

static void add_node_table(struct buf *out, const struct ranks *ranks)
{
	static const enum metric columns[] = { METRIC_WALL, METRIC_CPU, METRIC_PEAK_MEMORY };
	bool *chosen = calloc(ranks->node_count, sizeof(*chosen));
	struct table table = { 0 };
	struct buf *name;

	if (!chosen)
		return;
	for (size_t i = 0; i < COUNT_OF(columns); i++)
		choose_greatest(chosen, &ranks->nodes->metrics[columns[i]], sizeof(*ranks->nodes),
				ranks->node_count,
				ranks->node_count > MOST_ROWS ? MOST_EXTREMES : MOST_ROWS);
	for (size_t i = 0; i < ranks->node_count; i++) {
		if (!chosen[i] || !(name = table_row(&table)))
			continue;
		buf_puts(name, ranks->nodes[i].host);
		node_cells(&table, &ranks->nodes[i], true);
	}
	free(chosen);
	if (ranks->node_count > MOST_ROWS)
		html_remark(out, "Those with the most wall time, CPU time and memory:");
	html_table(out, &table,
		   &(struct html_table_style){
			   .names = "node", .bars = "memory", .count = ranks->node_count });
}

void part_nodes(struct buf *out, const struct record *record)
{
	const struct ranks *ranks = &record->ranks;
	struct rank_chart charts = {
		.noun = "node",
		.size = (int64_t)ranks->node_count,
		.count = ranks->node_count,
		.context = ranks,
		.name = node_host,
		.figure = node_value,
	};

	if (ranks->node_count < 2)
		return;
	html_heading(out, "Nodes");
	html_remark(out, "In the order of their names, each with its ranks together.");
	rank_chart_begin(&charts, out, "Charts over the nodes");
	rank_chart_draw(&charts, METRIC_CPU, "CPU time", UNIT_SECONDS);
	rank_chart_draw(&charts, METRIC_PEAK_MEMORY, "Peak memory", UNIT_BYTES);
	rank_chart_draw(&charts, METRIC_CPU_ENERGY, "CPU energy", UNIT_JOULES);
	rank_chart_draw(&charts, METRIC_GPU_ENERGY, "GPU energy", UNIT_JOULES);
	stack_end(&charts.stack);
	add_node_table(out, ranks);
}
