#include "config.h"

#include "output/html/parts.h"

#include "output/html/html.h"
#include "output/html/html_table.h"
#include "output/html/rank_chart.h"
#include "output/view/headline.h"
#include "output/view/resampled_timeline.h"
#include "output/view/tables.h"

#include <stdlib.h>

/* A table has every rank up to this number, and beyond it the extremes. */
#define MOST_ROWS 64
#define MOST_EXTREMES 5
#define MOST_FAILURES 20
#define MOST_GAPS 30

/* An outlier is this many median deviations from the median, and by this share of it. */
#define FAR_DEVIATIONS 8
#define FAR_SHARE 0.2
#define FEWEST_FOR_OUTLIERS 4

static const struct shown_figure {
	int id;
	enum unit unit;
	char title[16];
	double noise; /* a difference below this makes no outlier */
} shown_figures[] = {
	{ METRIC_WALL, UNIT_SECONDS, "Wall time", 0.05 },
	{ METRIC_CPU, UNIT_SECONDS, "CPU time", 0.05 },
	{ METRIC_PEAK_MEMORY, UNIT_BYTES, "Peak memory", 8 * MIB },
	{ FIGURE_MPI_PERCENT, UNIT_PERCENT, "Time in MPI", 5 },
	{ FIGURE_COMPUTE, UNIT_SECONDS, "Outside MPI", 0.05 },
	{ METRIC_READ, UNIT_BYTES, "Read", 8 * MIB },
	{ METRIC_WRITTEN, UNIT_BYTES, "Written", 8 * MIB },
};

static const struct rank *rank_at(const void *ranks, size_t member)
{
	return &((const struct ranks *)ranks)->list[member];
}

static int rank_number(const void *ranks, size_t member)
{
	return rank_at(ranks, member)->rank;
}

static const char *rank_host(const void *ranks, size_t member)
{
	return rank_at(ranks, member)->host;
}

static bool rank_failed(const void *ranks, size_t member)
{
	return exit_is_failure(&rank_at(ranks, member)->exit);
}

static double rank_value(const void *ranks, size_t member, int figure)
{
	return plausible(rank_figure(rank_at(ranks, member), figure));
}

static void add_missing(struct buf *out, const struct ranks *ranks)
{
	struct buf text = { 0 };
	size_t cursor = 0, gaps = 0;

	for (int first = 0, length; (length = ranks_next_gap(ranks, &cursor, &first)) > 0;
	     first += length) {
		if (gaps++ == MOST_GAPS) {
			buf_puts(&text, " and more");
			break;
		}
		buf_printf(&text, "%s%d", gaps > 1 ? ", " : "", first);
		if (length > 1)
			buf_printf(&text, " to %d", first + length - 1);
	}
	if (text.len > 0)
		html_notice(out, TONE_WARNING, "Missing ranks", text.data);
	buf_free(&text);
}

static void add_failures(struct buf *out, const struct ranks *ranks, bool *chosen)
{
	struct buf text = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < ranks->count; i++) {
		if (!rank_failed(ranks, i) || count++ >= MOST_FAILURES)
			continue;
		chosen[i] = true;
		buf_printf(&text, count > 1 ? ", %d" : "%d", ranks->list[i].rank);
	}
	if (count > MOST_FAILURES)
		buf_printf(&text, " and %zu more", count - MOST_FAILURES);
	if (ranks->failed_rank)
		chosen[ranks->failed_rank - ranks->list] = true;
	if (count > 0)
		html_notice(out, TONE_BAD, "Ranks that failed or were stopped", buf_text(&text));
	buf_free(&text);
}

static double distance(double a, double b)
{
	return a > b ? a - b : b - a;
}

/* By the median, which the outliers themselves cannot move. `scratch` has room for every rank. */
static void add_outliers(struct buf *out, const struct ranks *ranks,
			 const struct shown_figure *figure, double *scratch, bool *chosen)
{
	for (size_t i = 0; i < ranks->count; i++)
		scratch[i] = rank_value(ranks, i, figure->id);
	struct statistics values = statistics_of(scratch, ranks->count);
	if (values.count < FEWEST_FOR_OUTLIERS)
		return;
	for (size_t i = 0; i < ranks->count; i++)
		scratch[i] = distance(rank_value(ranks, i, figure->id), values.median);
	double far = FAR_DEVIATIONS * statistics_of(scratch, ranks->count).median;
	far = MAX(far, MAX(FAR_SHARE * values.median, figure->noise));

	struct buf text = { 0 };
	size_t count = 0;
	for (size_t i = 0; i < ranks->count; i++) {
		scratch[i] = distance(rank_value(ranks, i, figure->id), values.median);
		count += scratch[i] > far;
	}
	buf_printf(&text, "the median is %s, but", html_figure(values.median, figure->unit).text);
	for (size_t named = 0; named < MIN(count, MOST_EXTREMES); named++) {
		size_t farthest = 0;
		for (size_t i = 1; i < ranks->count; i++)
			if (scratch[i] > fold(FOLD_MAX, 0, scratch[farthest]))
				farthest = i;
		scratch[farthest] = 0;
		chosen[farthest] = true;
		buf_printf(&text, "%s rank %d on %s has %s", named ? ";" : "",
			   rank_number(ranks, farthest), rank_host(ranks, farthest),
			   html_figure(rank_value(ranks, farthest, figure->id), figure->unit).text);
	}
	if (count > MOST_EXTREMES)
		buf_printf(&text, "; %zu more stand out", count - MOST_EXTREMES);
	if (count > 0)
		html_notice(out, TONE_HINT, figure->title, buf_text(&text));
	buf_free(&text);
}

static void add_rank_charts(struct buf *out, const struct ranks *ranks)
{
	struct rank_chart charts = {
		.noun = "rank",
		.size = MAX(ranks->size, (int64_t)ranks->list[ranks->count - 1].rank + 1),
		.count = ranks->count,
		.context = ranks,
		.number = rank_number,
		.name = rank_host,
		.failed = rank_failed,
		.figure = rank_value,
	};

	rank_chart_begin(&charts, out, "Charts over the ranks");
	for (size_t i = 0; i < COUNT_OF(shown_figures); i++) {
		const struct shown_figure *figure = &shown_figures[i];
		bool is_io = figure->id == METRIC_READ || figure->id == METRIC_WRITTEN;
		if (!is_io || ranks_spread(ranks, figure->id).max >= figure->noise)
			rank_chart_draw(&charts, figure->id, figure->title, figure->unit);
	}
	stack_end(&charts.stack);
}

static void add_rank_row(struct table *table, const struct record *record, const struct rank *rank)
{
	struct buf *name = table_row(table);

	if (!name)
		return;
	buf_printf(name, "%d on %s", rank->rank, rank->host);
	if (rank->binding.cpus)
		buf_printf(name, ", CPUs %.60s", rank->binding.cpus);
	describe_rank_exit(name, record, rank);
	rank_cells(table, record, rank);
}

static void add_rank_table(struct buf *out, const struct record *record, bool *chosen)
{
	const struct ranks *ranks = &record->ranks;
	struct table table = { 0 };

	for (size_t i = 0; i < COUNT_OF(shown_figures); i++) {
		struct spread spread = ranks_spread(ranks, shown_figures[i].id);
		for (size_t k = 0; k < ranks->count && spread.max > spread.min; k++)
			chosen[k] |= (rank_number(ranks, k) == spread.min_rank ||
				      rank_number(ranks, k) == spread.max_rank) &&
				     (k == 0 || rank_number(ranks, k - 1) != rank_number(ranks, k));
	}
	for (size_t i = 0; i < ranks->count; i++)
		if (chosen[i] || ranks->count <= MOST_ROWS)
			add_rank_row(&table, record, &ranks->list[i]);
	if (ranks->count > MOST_ROWS && table.row_count > 0)
		html_remark(out,
			    "The ranks named above, and the lowest and highest of each column:");
	html_table(out, &table,
		   &(struct html_table_style){
			   .names = "rank", .bars = "cpu", .count = ranks->count });
}

static void add_spreads(struct buf *out, const struct ranks *ranks)
{
	struct summary_row row;

	html_table_begin(out, "figure",
			 "<th>min</th><th>mean</th><th>max</th><th>stddev</th><th>imbalance</th>"
			 "<th>rank of min</th><th>rank of max</th>");
	for (size_t cursor = 0; next_rank_summary(&row, ranks, &cursor);) {
		const struct spread *spread = &row.over_ranks;
		double values[] = { spread->min, spread->mean, spread->max, spread->stddev };
		html_table_row(out, row.label);
		html_table_cells(out, values, COUNT_OF(values), row.format);
		buf_printf(out, "<td>%.2f</td><td>%d</td><td>%d</td></tr>\n",
			   spread->max / spread->mean, spread->min_rank, spread->max_rank);
	}
	html_table_end(out);
}

void part_ranks(struct buf *out, const struct record *record)
{
	const struct ranks *ranks = &record->ranks;

	if (ranks->count == 0 || (ranks->count == 1 && ranks->size <= 1))
		return;
	bool *chosen = calloc(ranks->count, sizeof(*chosen));
	double *scratch = calloc(ranks->count, sizeof(*scratch));
	if (chosen && scratch) {
		html_heading(out, "Ranks");
		struct buf balance = { 0 };
		describe_balance(&balance, record);
		html_notice(out, TONE_HINT, "Balance", buf_text(&balance));
		buf_free(&balance);
		add_missing(out, ranks);
		add_failures(out, ranks, chosen);
		for (size_t i = 0; i < COUNT_OF(shown_figures); i++)
			add_outliers(out, ranks, &shown_figures[i], scratch, chosen);
		add_rank_charts(out, ranks);
		add_spreads(out, ranks);
		add_rank_table(out, record, chosen);
	} else {
		out->failed = true;
	}
	free(chosen);
	free(scratch);
}
