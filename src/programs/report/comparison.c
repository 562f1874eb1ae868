#include "config.h"

#include "programs/report/comparison.h"

#include <stdlib.h>

PRINTF_LIKE(2, 3) static bool warn(struct comparison *comparison, const char *format, ...)
{
	struct buf *warnings =
		array_grow(comparison->warnings, comparison->warning_count, sizeof(*warnings));
	va_list args;

	if (!warnings)
		return false;
	struct buf *text = &(comparison->warnings = warnings)[comparison->warning_count++];
	va_start(args, format);
	buf_vprintf(text, format, args);
	va_end(args);
	return !text->failed;
}

static bool warn_of_side(struct comparison *comparison, int index)
{
	const struct compare_set *side = &comparison->sides[index];
	size_t broken = side->runs[OUTCOME_BROKEN], all = broken + side->runs[OUTCOME_WHOLE];
	const char *consequence = comparison->of_totals ? "they are in its totals"
				  : broken < all        ? "they are left out"
							: "its figures may be of part of the work";

	return broken == 0 ||
	       warn(comparison, "in %c, %zu of %zu runs failed or are incomplete; %s",
		    compare_set_letter(index), broken, all, consequence);
}

static bool warn_of_differences(struct comparison *comparison)
{
	const struct compare_set *a = &comparison->sides[0], *b = &comparison->sides[1];
	bool ok = warn_of_side(comparison, 0) && warn_of_side(comparison, 1);

	if (!comparison->of_totals && !same(a->index.entries->command, b->index.entries->command))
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
				     const struct compare_set *side, const char *name)
{
	const struct compare_figure *figure = compare_set_find(side, name);
	struct welch_sample sample = { 0 };

	if (!figure)
		return sample;
	if (!comparison->of_totals)
		return figure->runs[compare_set_outcome(side)];
	/* A sum with gaps would pass for a saving. */
	size_t number = figure - side->figures;
	if (figure->records == side->index.count ||
	    (number < METRIC_COUNT && metric_info[number].over_time == FOLD_MAX))
		sample_add(&sample, figure->total);
	return sample;
}

static bool add_change(struct comparison *comparison, const char *name, int metric)
{
	const struct compare_set *a = &comparison->sides[0], *b = &comparison->sides[1];
	struct change change = { .name = name,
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
	change.welch = welch_test(&change.of[0], &change.of[1]);

	struct change *changes =
		array_grow(comparison->changes, comparison->change_count, sizeof(*changes));
	if (!changes)
		return false;
	(comparison->changes = changes)[comparison->change_count++] = change;
	if (measured(change.amount) &&
	    compare_set_find(a, name)->user_only != compare_set_find(b, name)->user_only)
		return warn(comparison, "%s leaves out the kernel on one side only", name);
	return true;
}

static int by_command(const void *left, const void *right)
{
	return strcmp(((const struct shift *)left)->command,
		      ((const struct shift *)right)->command);
}

static int by_size_of_change(const void *left, const void *right)
{
	double a = fabs(shift_amount(left)), b = fabs(shift_amount(right));
	return a != b ? (a < b) - (a > b) : by_command(left, right);
}

static bool find_shifts(struct comparison *comparison, size_t figure)
{
	const struct compare_set *sides = comparison->sides;
	struct shift *shifts = calloc(sides[0].index.count + sides[1].index.count, sizeof(*shifts));
	size_t count = 0, kept = 0;

	if (!shifts)
		return false;
	for (int side = 0; side < SIDES; side++) {
		for (size_t i = 0; i < sides[side].index.count; i++, count++) {
			const struct index_entry *entry = &sides[side].index.entries[i];
			shifts[count] =
				(struct shift){ entry->command, { UNMEASURED, UNMEASURED } };
			shifts[count].of[side] = entry->key;
		}
	}
	qsort(shifts, count, sizeof(*shifts), by_command);
	for (size_t i = 0; i < count; i++) {
		if (kept == 0 || !same(shifts[kept - 1].command, shifts[i].command)) {
			shifts[kept++] = shifts[i];
			continue;
		}
		for (int side = 0; side < SIDES; side++)
			shifts[kept - 1].of[side] = record_index_fold(
				figure, shifts[kept - 1].of[side], shifts[i].of[side]);
	}
	qsort(shifts, kept, sizeof(*shifts), by_size_of_change);
	comparison->shifts = shifts;
	comparison->shift_count = kept;
	return true;
}

bool comparison_conclude(struct comparison *comparison)
{
	const struct compare_set *a = &comparison->sides[0], *b = &comparison->sides[1];
	int metric = metric_find(comparison->key);

	comparison->of_totals = a->has_many_commands || b->has_many_commands;
	bool ok = warn_of_differences(comparison);
	for (size_t i = 0; i < a->figure_count; i++)
		ok &= add_change(comparison, a->figures[i].name, i < METRIC_COUNT ? (int)i : -1);
	for (size_t i = METRIC_COUNT; i < b->figure_count; i++)
		if (!compare_set_find(a, b->figures[i].name))
			ok &= add_change(comparison, b->figures[i].name, -1);
	return ok && (!comparison->of_totals ||
		      find_shifts(comparison, metric >= 0 ? metric : METRIC_COUNT));
}

void comparison_free(struct comparison *comparison)
{
	for (int side = 0; side < SIDES; side++)
		compare_set_free(&comparison->sides[side]);
	for (size_t i = 0; i < comparison->warning_count; i++)
		buf_free(&comparison->warnings[i]);
	free(comparison->warnings);
	free(comparison->changes);
	free(comparison->shifts);
}
