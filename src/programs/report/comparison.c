#include "config.h"

#include "programs/report/comparison.h"

#include <stdlib.h>
#include <strings.h>

/* Pairing halves the degrees of freedom, which costs fewer runs more than it gains them. */
#define FEWEST_PAIRS 6

PRINTF_LIKE(2, 3) static bool warn(struct comparison *comparison, const char *format, ...)
{
	struct buf *text =
		APPEND(comparison->warnings, comparison->warning_count, (struct buf){ 0 });

	if (!text)
		return false;
	BUF_ADD_ARGUMENTS(text, format);
	return !text->failed;
}

static bool warn_of_failed_runs(struct comparison *comparison, int index)
{
	const struct compare_set *set = &comparison->sides[index];
	size_t failed = set->runs[RUN_FAILED], all = failed + set->runs[RUN_COMPLETE];
	const char *consequence = comparison->of_totals ? "they are in its totals"
				  : failed < all        ? "they are left out"
							: "its figures may be of part of the work";

	return failed == 0 ||
	       warn(comparison, "in %c, %zu of %zu runs failed or are incomplete; %s", set->letter,
		    failed, all, consequence);
}

static bool warn_of_differences(struct comparison *comparison)
{
	const struct compare_set *a = &comparison->sides[0], *b = &comparison->sides[1];
	bool ok = warn_of_failed_runs(comparison, 0) && warn_of_failed_runs(comparison, 1);

	for (int side = 0; side < SIDES; side++)
		if (comparison->sides[side].index.doubtful_peaks > 0)
			ok &= warn(comparison, "in %c, the peak of memory may be far off",
				   comparison->sides[side].letter);
	if (!comparison->of_totals && !a->name &&
	    !same(a->index.entries->command, b->index.entries->command))
		ok &= warn(comparison, "the commands differ");
	if (comparison->of_totals && a->index.count != b->index.count)
		ok &= warn(comparison, "the totals are of %zu and of %zu records", a->index.count,
			   b->index.count);
	if (a->has_many_hosts || b->has_many_hosts ||
	    (*a->host && *b->host && !same(a->host, b->host)))
		ok &= warn(comparison, "the hosts differ");
	if (!comparison->of_totals &&
	    (a->has_many_sizes || b->has_many_sizes || a->size != b->size))
		ok &= warn(comparison, "the numbers of ranks differ");
	return ok;
}

static struct welch_sample sample_of(const struct comparison *comparison,
				     const struct compare_set *set, const char *name)
{
	const struct compare_figure *figure = compare_set_find(set, name);
	struct welch_sample sample = { 0 };

	if (!figure)
		return sample;
	if (!comparison->of_totals)
		return figure->runs[compare_set_outcome(set)];
	/* A sum that lacks some records would look like a saving. */
	size_t number = figure - set->figures;
	if (figure->records == set->index.count ||
	    (number < METRIC_COUNT && metric_info[number].over_time == FOLD_MAX))
		sample_add(&sample, figure->total);
	/* As if each run had been one of all the commands. */
	double runs = figure->fewest_runs, error = figure->total_error;
	if (sample.count > 0 && runs > 1)
		sample = (struct welch_sample){ runs, sample.mean,
						error * error * runs * (runs - 1) };
	return sample;
}

/* The sides took turns if the runs of each pair began before those of the next. */
static size_t count_pairs(const struct compare_set *a, const struct compare_set *b)
{
	size_t count = a->value_count;

	if (count < FEWEST_PAIRS || count != a->runs[RUN_COMPLETE] ||
	    count != b->runs[RUN_COMPLETE])
		return 0;
	for (size_t i = 1; i < count; i++)
		if (MAX(a->values[i - 1].started_ns, b->values[i - 1].started_ns) >
		    MIN(a->values[i].started_ns, b->values[i].started_ns))
			return 0;
	return a->values[0].started_ns < a->values[count - 1].started_ns ? count : 0;
}

/* A load that slowed both runs of a pair drops out of their difference. */
static struct welch test_change(const struct comparison *comparison,
				const struct figure_change *change)
{
	const struct compare_set *a = &comparison->sides[0], *b = &comparison->sides[1];
	const double pairs = (double)comparison->pairs;
	struct welch_sample differences = { 0 };

	if (pairs == 0 || change->of[0].count != pairs || change->of[1].count != pairs)
		return welch_test(&change->of[0], &change->of[1]);
	size_t in_a = compare_set_find(a, change->name) - a->figures,
	       in_b = compare_set_find(b, change->name) - b->figures;
	for (size_t i = 0; i < comparison->pairs; i++)
		sample_add(&differences, b->values[i].of[in_b] - a->values[i].of[in_a]);
	/* Against a constant, the test of two samples is that of one. */
	return welch_test(&(struct welch_sample){ .count = 2 }, &differences);
}

static bool add_change(struct comparison *comparison, const char *name, int metric)
{
	const struct compare_set *a = &comparison->sides[0], *b = &comparison->sides[1];
	struct figure_change change = { .name = name,
					.metric = metric,
					.of = { sample_of(comparison, a, name),
						sample_of(comparison, b, name) } };
	double before = sample_mean(&change.of[0]);

	if (change.of[0].count + change.of[1].count == 0)
		return true;
	change.amount = sample_mean(&change.of[1]) - before;
	change.percent = change.amount == 0 ? 0 : 100 * change.amount / fabs(before);
	if (!isfinite(change.percent))
		change.percent = UNMEASURED;
	change.welch = test_change(comparison, &change);

	if (!APPEND(comparison->changes, comparison->change_count, change))
		return false;
	if (measured(change.amount) &&
	    compare_set_find(a, name)->user_only != compare_set_find(b, name)->user_only)
		return warn(comparison, "%s leaves out the kernel on one side only", name);
	return true;
}

static int by_command(const void *left, const void *right)
{
	return strcmp(((const struct command_change *)left)->command,
		      ((const struct command_change *)right)->command);
}

static int by_size_of_change(const void *left, const void *right)
{
	double a = fabs(command_change_amount(left)), b = fabs(command_change_amount(right));
	return a != b ? (a < b) - (a > b) : by_command(left, right);
}

static bool compare_commands(struct comparison *comparison, size_t figure)
{
	const struct compare_set *sides = comparison->sides;
	struct command_change *commands =
		calloc(sides[0].index.count + sides[1].index.count, sizeof(*commands));
	size_t count = 0, kept = 0;

	if (!commands)
		return false;
	for (int side = 0; side < SIDES; side++) {
		for (size_t i = 0; i < sides[side].index.count; i++, count++) {
			const struct index_entry *entry = &sides[side].index.entries[i];
			commands[count] = (struct command_change){ entry->command,
								   { UNMEASURED, UNMEASURED } };
			commands[count].of[side] = entry->key;
		}
	}
	qsort(commands, count, sizeof(*commands), by_command);
	for (size_t i = 0; i < count; i++) {
		if (kept == 0 || !same(commands[kept - 1].command, commands[i].command)) {
			commands[kept++] = commands[i];
			continue;
		}
		for (int side = 0; side < SIDES; side++)
			commands[kept - 1].of[side] = record_index_fold(
				figure, commands[kept - 1].of[side], commands[i].of[side]);
	}
	qsort(commands, kept, sizeof(*commands), by_size_of_change);
	comparison->commands = commands;
	comparison->command_count = kept;
	return true;
}

static bool compare_functions(struct comparison *comparison)
{
	const struct compare_set *a = &comparison->sides[0], *b = &comparison->sides[1];

	if (a->functions.runs == 0 && b->functions.runs == 0)
		return true;
	for (const struct compare_set *set = a; set <= b; set++) {
		double needed = comparison->of_totals ? (double)set->index.count : 1;
		if (set->functions.runs < needed)
			return warn(comparison,
				    "functions are not compared, since %c lacks a profile",
				    set->letter);
	}
	comparison->functions = function_changes(
		&a->functions, &b->functions, comparison->of_totals, &comparison->function_count);
	return comparison->functions != NULL;
}

const struct figure_change *comparison_find(const struct comparison *comparison, const char *name)
{
	for (size_t i = 0; i < comparison->change_count; i++)
		if (strcasecmp(comparison->changes[i].name, name) == 0)
			return &comparison->changes[i];
	return NULL;
}

bool comparison_conclude(struct comparison *comparison)
{
	const struct compare_set *a = &comparison->sides[0], *b = &comparison->sides[1];
	int metric = metric_find(comparison->key);

	comparison->of_totals = a->has_many_commands || b->has_many_commands;
	comparison->pairs = comparison->of_totals ? 0 : count_pairs(a, b);
	bool ok = warn_of_differences(comparison) && compare_functions(comparison);
	for (size_t i = 0; i < a->figure_count; i++)
		ok &= add_change(comparison, a->figures[i].name, i < METRIC_COUNT ? (int)i : -1);
	for (size_t i = METRIC_COUNT; i < b->figure_count; i++)
		if (!compare_set_find(a, b->figures[i].name))
			ok &= add_change(comparison, b->figures[i].name, -1);
	return ok && (!comparison->of_totals ||
		      compare_commands(comparison, metric >= 0 ? metric : METRIC_COUNT));
}

void comparison_free(struct comparison *comparison)
{
	free(comparison->functions);
	for (size_t i = 0; i < comparison->warning_count; i++)
		buf_free(&comparison->warnings[i]);
	free(comparison->warnings);
	free(comparison->changes);
	free(comparison->commands);
}
