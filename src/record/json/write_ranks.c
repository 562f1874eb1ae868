#include "config.h"

#include "record/json/write_ranks.h"

#include "record/json/write.h"

static void add_rank(struct json *j, const struct record *record, const struct rank *rank)
{
	json_begin_object(j, NULL);
	json_whole(j, "rank", rank->rank);
	json_text(j, "host", rank->host);
	json_whole(j, "pid", rank->pid);
	exit_info_json(j, &rank->exit);
	metrics_json(j, rank->metrics);
	json_begin_object(j, "counters");
	for (size_t i = 0; i < record->counter_count; i++) {
		if (!rank->counts || !measured(rank->counts[i])) {
			json_nothing(j, record->counters[i].name);
			continue;
		}
		json_begin_object(j, record->counters[i].name);
		json_number(j, "value", rank->counts[i], 0);
		json_end_object(j);
	}
	json_end_object(j);
	json_number(j, "mpi_s", rank->mpi_s, 6);
	json_number(j, "mpi_percent", rank_figure(rank, FIGURE_MPI_PERCENT), 2);
	json_begin_object(j, "binding");
	json_text(j, "cpus", rank->cpus);
	json_text(j, "cores", rank->cores);
	json_end_object(j);
	json_end_object(j);
}

static void add_missing(struct json *j, const struct ranks *ranks)
{
	size_t cursor = 0;

	json_begin_array(j, "missing_ranks");
	for (int rank = 0, count; (count = ranks_next_gap(ranks, &cursor, &rank)) > 0;)
		while (count-- > 0)
			json_whole(j, NULL, rank++);
	json_end_array(j);
}

static void add_nodes(struct json *j, const struct ranks *ranks)
{
	json_begin_array(j, "nodes");
	for (const struct node *node = ranks->nodes;
	     node && node < ranks->nodes + ranks->node_count; node++) {
		json_begin_object(j, NULL);
		json_text(j, "host", node->host);
		json_whole(j, "ranks", (int64_t)node->rank_count);
		metrics_json(j, node->metrics);
		json_end_object(j);
	}
	json_end_array(j);
}

static void add_spread(struct json *j, const char *name, struct spread spread, int decimals)
{
	if (!measured(spread.mean)) {
		json_nothing(j, name);
		return;
	}
	json_begin_object(j, name);
	json_number(j, "min", spread.min, decimals);
	json_number(j, "mean", spread.mean, MAX(decimals, 2));
	json_number(j, "max", spread.max, decimals);
	json_number(j, "stddev", spread.stddev, MAX(decimals, 2));
	json_whole(j, "min_rank", spread.min_rank);
	json_whole(j, "max_rank", spread.max_rank);
	json_number(j, "imbalance", spread.max / spread.mean, 4);
	json_end_object(j);
}

static void add_summary(struct json *j, const struct ranks *ranks)
{
	json_begin_object(j, "summary");
	for (int id = 0; id < METRIC_COUNT; id++)
		add_spread(j, metric_info[id].name, ranks_spread(ranks, id),
			   unit_decimals(metric_info[id].unit));
	add_spread(j, "mpi_percent", ranks_spread(ranks, FIGURE_MPI_PERCENT), 2);
	json_end_object(j);
}

void ranks_json(struct json *j, const struct record *record)
{
	const struct ranks *ranks = &record->ranks;

	if (ranks->size == 0)
		return;
	json_whole(j, "size", ranks->size);
	/* A part of a job leaves the rest to whoever has them all. A series sums up its runs. */
	if (!j->terse && record->series.count == 0)
		add_summary(j, ranks);
	if (!j->terse) {
		add_missing(j, ranks);
		add_nodes(j, ranks);
	}
	json_begin_array(j, "ranks");
	for (size_t i = 0; i < ranks->count; i++)
		add_rank(j, record, &ranks->list[i]);
	json_end_array(j);
}
