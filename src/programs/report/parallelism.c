/* How many of a log's runs, such as the steps of a build, took place at a time. */
#include "config.h"

#include "programs/report/ranking.h"

#include <stdlib.h>

#define MOST_ALONE 5
/* Of the time in which anything ran. Starts are rounded, so runs in turn can seem to overlap. */
#define NOTABLE_SHARE 0.02

/* The start or the end of the entry at a place. */
struct edge {
	double time_s;
	size_t place;
	int step;
};

static int by_time(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;
	return a->time_s != b->time_s ? (a->time_s > b->time_s) - (a->time_s < b->time_s)
				      : b->step - a->step;
}

bool parallelism_find(struct parallelism *result, const struct ranking *ranking)
{
	size_t count = ranking->index.count, running = 0, places = 0;
	double busy_s = 0, runs_s = 0, elapsed_s = ranking_elapsed_s(ranking);

	/* A series does not fill its span: the runs of other series may lie between its own. */
	if (count < 2 || !(elapsed_s > 0) || ranking->sweep.by || ranking->series > 0)
		return true;
	struct edge *edges = calloc(2 * count, sizeof(*edges));
	if (!edges || !(result->alone_s = calloc(count, sizeof(*result->alone_s)))) {
		free(edges);
		return false;
	}
	for (size_t i = 0; i < count; i++) {
		const struct index_entry *entry = &ranking->index.entries[i];
		edges[2 * i] = (struct edge){ ranking_start_s(ranking, entry), i, 1 };
		edges[2 * i + 1] = (struct edge){ ranking_end_s(ranking, entry), i, -1 };
	}
	qsort(edges, 2 * count, sizeof(*edges), by_time);
	for (size_t i = 0; i + 1 < 2 * count; i++) {
		double length_s = edges[i + 1].time_s - edges[i].time_s;
		running += edges[i].step;
		/* While one entry runs, this is its place. */
		places ^= edges[i].place;
		runs_s += length_s * (double)running;
		busy_s += running > 0 ? length_s : 0;
		result->most = MAX(result->most, length_s > 0 ? running : 0);
		if (running == 1) {
			result->alone_s[places] += length_s;
			result->all_alone_s += length_s;
		}
	}
	free(edges);
	result->mean = runs_s / elapsed_s;
	result->overlaps = busy_s - result->all_alone_s > NOTABLE_SHARE * busy_s;
	return true;
}

static bool has_many_commands(const struct ranking *ranking)
{
	for (size_t i = 1; i < ranking->index.count; i++)
		if (!same(ranking->commands[0], ranking->commands[i]))
			return true;
	return false;
}

/* The one that was alone longest, after `previous`; or the count. Equals go by their places. */
static size_t next_alone(const double *alone_s, size_t count, size_t previous)
{
	size_t best = count;

	for (size_t i = 0; i < count; i++) {
		bool is_later = previous == count || alone_s[i] < alone_s[previous] ||
				(alone_s[i] == alone_s[previous] && i > previous);
		if (is_later && (best == count || alone_s[i] > alone_s[best]))
			best = i;
	}
	return best;
}

void parallelism_summarize(const struct ranking *ranking,
			   void (*add)(void *context, const char *label, const char *text),
			   void *context)
{
	const struct parallelism *found = &ranking->parallelism;
	size_t count = ranking->index.count, place = count;
	double elapsed_s = ranking_elapsed_s(ranking);
	struct buf text = { 0 };

	if (!found->alone_s || (!found->overlaps && !has_many_commands(ranking)))
		return;
	buf_printf(&text, "%.2f runs at a time on average", found->mean);
	if (found->overlaps)
		buf_printf(&text, ", and %zu at most; one ran alone for %s (%.0f%% of the time)",
			   found->most, units_seconds(found->all_alone_s).text,
			   100 * found->all_alone_s / elapsed_s);
	else
		buf_puts(&text, "; each ran alone");
	add(context, "parallel", buf_text(&text));
	for (int i = 0; found->overlaps && i < MOST_ALONE; i++) {
		place = next_alone(found->alone_s, count, place);
		if (place == count || found->alone_s[place] < NOTABLE_SHARE * elapsed_s)
			break;
		buf_truncate(&text, 0);
		buf_printf(&text, "for %s: ", units_seconds(found->alone_s[place]).text);
		ranking_add_name(&text, ranking, place);
		add(context, "alone", buf_text(&text));
	}
	buf_free(&text);
}
