#include "config.h"

#include "output/view/scaling.h"

#include "base/quote.h"
#include "base/scan.h"
#include "base/shorten.h"
#include "output/view/attributes.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#define MOST_CURVES 64
#define MOST_WORKERS 100000000
#define LONGEST_TITLE 100
#define GOOD_EFFICIENCY_PERCENT 70
#define HOUR_S 3600
#define DIGITS "0123456789"

/* What the runs of one curve have in common. */
struct grouping {
	enum {
		ALIKE_BUT_FOR_WORKERS,
		ALIKE_BUT_FOR_NUMBERS, /* such as a size that grows with the workers */
		ANY_COMMANDS
	} commands;
	bool has_same_tags;
};

/* The first that does not leave most curves with a single point is taken. */
static const struct grouping groupings[] = {
	{ ALIKE_BUT_FOR_WORKERS, true },  { ALIKE_BUT_FOR_NUMBERS, true },  { ANY_COMMANDS, true },
	{ ALIKE_BUT_FOR_WORKERS, false }, { ALIKE_BUT_FOR_NUMBERS, false }, { ANY_COMMANDS, false },
};

static bool names_ranks(const char *name)
{
	return strcasestr(name, "rank") || strcasestr(name, "tasks") || !strcasecmp(name, "np");
}

static bool names_threads(const char *name)
{
	static const char *const parts[] = { "thread", "cores", "cpus", "procs",  "processes",
					     "nproc",  "ncpu",  "jobs", "workers" };

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (strcasestr(name, parts[i]) && !strcasestr(name, "score"))
			return true;
	return !strcasecmp(name, "j") || !strcasecmp(name, "nt");
}

static double workers_in(const char *text)
{
	uint64_t number;

	return scan_whole_number(text, &number) && number > 0 && number <= MOST_WORKERS
		       ? (double)number
		       : UNMEASURED;
}

/* The threads of each rank if ranks vary, and else the ranks. */
static double cores_of_a_worker(const struct record *record, const char *by)
{
	bool of_ranks = names_ranks(by);

	if (!of_ranks && record->ranks.size > 0)
		return record->ranks.size;
	for (size_t i = 0; i < record->tags.count; i++) {
		const struct tag *tag = &record->tags.list[i];
		if (!same(by, tag->key) && names_ranks(tag->key) != of_ranks &&
		    (!of_ranks || names_threads(tag->key)))
			return measured_or(workers_in(tag->value), 1);
	}
	return of_ranks ? measured_or(workers_in(record->context.omp_num_threads), 1) : 1;
}

static char *keep_text(struct buf *text)
{
	char *copy = text->failed ? NULL : strdup(buf_text(text));

	buf_free(text);
	return copy;
}

bool scaling_add(struct scaling *scaling, const struct record *record, const char *value)
{
	const char *key = after_prefix(scaling->by, TAG_PREFIX), *by = key ? key : scaling->by;
	double workers = workers_in(value), wall_s = record->metrics[METRIC_WALL];
	bool is_complete = record->series.count > 0 ? record->series.counted > 0
						    : !exit_is_failure(&record->exit);
	struct buf command = { 0 }, tags = { 0 };

	scaling->has_other_values |= !measured(workers);
	if (scaling->has_other_values || !is_complete || !(wall_s > 0) ||
	    record->ranks.count < (size_t)record->ranks.size)
		return true;
	record_add_command(&command, record, SIZE_MAX);
	for (size_t i = 0; i < record->tags.count; i++) {
		const struct tag *tag = &record->tags.list[i];
		if (!same(tag->key, by))
			buf_printf(&tags, "%s%s=%s", tags.len ? ", " : "", tag->key, tag->value);
	}
	struct scaling_run run = { keep_text(&command),
				   keep_text(&tags),
				   workers,
				   workers * cores_of_a_worker(record, by),
				   wall_s,
				   record->metrics[METRIC_PEAK_THREADS],
				   scaling->run_count };
	if (run.command && run.other_tags && APPEND(scaling->runs, scaling->run_count, run))
		return true;
	free(run.command);
	free(run.other_tags);
	return false;
}

/* What follows the number at the start of `text`; NULL if that is not the run's workers. */
static const char *after_workers(const char *text, const struct scaling_run *run)
{
	const char *rest = after_prefix(text, table_whole(run->workers).text);

	return rest && !isdigit((unsigned char)*rest) ? rest : NULL;
}

/*
 * In how many places the commands differ, if the grouping allows them all; else SIZE_MAX.
 * `pattern`, unless it is NULL, gets the command with {name} for the workers and * for another
 * number.
 */
static size_t match_commands(const struct grouping *grouping, const struct scaling_run *a,
			     const struct scaling_run *b, struct buf *pattern, const char *name)
{
	const char *left = a->command, *right = b->command;
	size_t places = 0;

	if (grouping->commands == ANY_COMMANDS)
		return 0;
	while (*left) {
		size_t len = MAX(strspn(left, DIGITS), 1), right_digits = strspn(right, DIGITS);
		if (isdigit((unsigned char)*left) && a->workers != b->workers &&
		    after_workers(left, a) && after_workers(right, b)) {
			left = after_workers(left, a);
			right = after_workers(right, b);
			places++;
			if (pattern)
				buf_printf(pattern, "{%s}", name);
			continue;
		}
		if (grouping->commands == ALIKE_BUT_FOR_NUMBERS && isdigit((unsigned char)*left) &&
		    right_digits > 0 && (len != right_digits || strncmp(left, right, len) != 0)) {
			left += len;
			right += right_digits;
			places++;
			if (pattern)
				buf_putc(pattern, '*');
			continue;
		}
		if (strncmp(left, right, len) != 0)
			return SIZE_MAX;
		if (pattern)
			buf_add(pattern, left, len);
		left += len;
		right += len;
	}
	return *right ? SIZE_MAX : places;
}

/* Of the curves that start with these runs; `count` for none. `a2 -j2` follows `a2 -j1`, not `a1
 * -j1`. */
static size_t nearest_curve(const struct grouping *grouping, const struct scaling_run *const *first,
			    size_t count, const struct scaling_run *run)
{
	size_t nearest = count, fewest = SIZE_MAX;

	for (size_t at = 0; at < count; at++) {
		size_t places =
			!grouping->has_same_tags || same(first[at]->other_tags, run->other_tags)
				? match_commands(grouping, first[at], run, NULL, NULL)
				: SIZE_MAX;
		nearest = places < fewest ? at : nearest;
		fewest = MIN(fewest, places);
	}
	return nearest;
}

/* Until the runs get their curves, that member has the order in which they were added. */
static int by_workers(const void *left, const void *right)
{
	const struct scaling_run *a = left, *b = right;

	if (a->workers != b->workers)
		return a->workers < b->workers ? -1 : 1;
	return (a->curve > b->curve) - (a->curve < b->curve);
}

/*
 * Gives each run its curve. Returns their number; or 0 if most would have a single point, as when
 * commands or tags differ from run to run. Past MOST_CURVES it stops, and returns one more.
 */
static size_t separate_curves(struct scaling *scaling, const struct grouping *grouping)
{
	const struct scaling_run *first[MOST_CURVES];
	bool varies[MOST_CURVES] = { 0 };
	size_t count = 0, varying = 0;

	for (struct scaling_run *run = scaling->runs; run < scaling->runs + scaling->run_count;
	     run++) {
		size_t at = nearest_curve(grouping, first, count, run);
		if (at == MOST_CURVES)
			return MOST_CURVES + 1;
		if (at == count)
			first[count++] = run;
		varying += !varies[at] && run->workers != first[at]->workers;
		varies[at] |= run->workers != first[at]->workers;
		run->curve = at;
	}
	return 2 * varying >= count ? count : 0;
}

static int by_point(const void *left, const void *right)
{
	const struct scaling_run *a = left, *b = right;

	if (a->curve != b->curve)
		return a->curve < b->curve ? -1 : 1;
	if (a->workers != b->workers)
		return a->workers < b->workers ? -1 : 1;
	return (a->wall_s > b->wall_s) - (a->wall_s < b->wall_s);
}

/* By the name, or else because the job had about so many more threads, and was quicker for it. */
static bool counts_workers(const char *by, const struct scaling_run *first,
			   const struct scaling_run *last)
{
	return names_ranks(by) || names_threads(by) ||
	       (last->threads - first->threads >= (last->workers - first->workers) / 2 &&
		last->wall_s < first->wall_s);
}

static bool add_points(struct scaling_curve *curve, const struct scaling_run *runs, size_t count)
{
	double least_core_hours = UNMEASURED;

	for (size_t from = 0, to = 0; from < count; from = to) {
		while (to < count && runs[to].workers == runs[from].workers)
			to++;
		double wall_s =
			(runs[(from + to - 1) / 2].wall_s + runs[(from + to) / 2].wall_s) / 2;
		double core_hours = runs[from].cores * wall_s / HOUR_S;
		double speedup = from > 0 ? curve->points->wall_s / wall_s : 1;
		least_core_hours = measured_or(least_core_hours, core_hours);
		if (!APPEND(curve->points, curve->count,
			    (struct scaling_point){ runs[from].workers, wall_s, speedup,
						    100 * least_core_hours / core_hours,
						    core_hours }))
			return false;
	}
	return true;
}

static void add_title(struct buf *title, const char *by, const struct grouping *grouping,
		      const struct scaling_run *first, const struct scaling_run *last)
{
	struct buf pattern = { 0 }, text = { 0 };

	match_commands(grouping, first, last, &pattern, by);
	shorten(&text, buf_text(&pattern), LONGEST_TITLE);
	if (grouping->has_same_tags && *first->other_tags)
		buf_printf(&text, text.len > 0 ? " (%s)" : "%s", first->other_tags);
	quote_visible(title, buf_text(&text));
	buf_free(&pattern);
	buf_free(&text);
}

bool scaling_conclude(struct scaling *scaling)
{
	struct scaling_run *runs = scaling->runs;
	size_t count = scaling->has_other_values ? 0 : scaling->run_count;
	const struct grouping *grouping = groupings;
	size_t curves;

	if (count == 0)
		return true;
	qsort(runs, count, sizeof(*runs), by_workers);
	while ((curves = separate_curves(scaling, grouping)) == 0)
		if (++grouping == groupings + COUNT_OF(groupings))
			return true;
	if (curves > MOST_CURVES)
		return true;
	qsort(runs, count, sizeof(*runs), by_point);
	for (size_t from = 0, to = 0; from < count; from = to) {
		while (to < count && runs[to].curve == runs[from].curve)
			to++;
		const struct scaling_run *first = &runs[from], *last = &runs[to - 1];
		if (first->workers == last->workers || !counts_workers(scaling->by, first, last))
			continue;
		struct scaling_curve *curve =
			APPEND(scaling->curves, scaling->curve_count, (struct scaling_curve){ 0 });
		if (!curve || !add_points(curve, first, to - from))
			return false;
		if (curves > 1)
			add_title(&curve->title, scaling->by, grouping, first, last);
	}
	return true;
}

void scaling_free(struct scaling *scaling)
{
	for (size_t i = 0; i < scaling->run_count; i++) {
		free(scaling->runs[i].command);
		free(scaling->runs[i].other_tags);
	}
	for (size_t i = 0; i < scaling->curve_count; i++) {
		buf_free(&scaling->curves[i].title);
		free(scaling->curves[i].points);
	}
	free(scaling->runs);
	free(scaling->curves);
}

static struct quantity three_digits(double value)
{
	int decimals = 0;
	double scaled = value;

	for (; decimals < 12 && scaled < 100; decimals++)
		scaled *= 10;
	return units_printf("%.*f", decimals, value);
}

void scaling_table(struct table *table, const struct scaling *scaling,
		   const struct scaling_curve *curve)
{
	struct buf *name;

	for (size_t i = 0; i < curve->count && (name = table_row(table)); i++) {
		const struct scaling_point *point = &curve->points[i];
		quote_visible(name, scaling->by);
		buf_printf(name, "=%.0f", point->workers);
		table_cell(table, "median wall", point->wall_s, units_seconds);
		table_cell(table, "speed-up", point->speedup, table_factor);
		table_cell(table, "efficiency", point->efficiency_percent, table_percent);
		table_cell(table, "core-hours", point->core_hours, three_digits);
	}
}

void scaling_describe(struct buf *text, const struct scaling *scaling,
		      const struct scaling_curve *curve)
{
	const struct scaling_point *base = curve->points, *best = base, *efficient = base;

	for (const struct scaling_point *point = base; point < base + curve->count; point++) {
		best = point->speedup > best->speedup ? point : best;
		if (point == efficient + 1 && point->efficiency_percent >= GOOD_EFFICIENCY_PERCENT)
			efficient = point;
	}
	if (curve->title.len > 0)
		buf_printf(text, "%s: ", curve->title.data);
	if (best == base) {
		buf_printf(text, "there is no speed-up over %s=%.0f", scaling->by, base->workers);
		return;
	}
	buf_printf(text, "the best speed-up is %.2f, at %s=%.0f, with an efficiency of %.0f%%",
		   best->speedup, scaling->by, best->workers, best->efficiency_percent);
	if (efficient > base && efficient < best)
		buf_printf(text, "; up to %s=%.0f that stays above %d%%", scaling->by,
			   efficient->workers, GOOD_EFFICIENCY_PERCENT);
}
