#include "config.h"

#include "programs/report/comparison_view.h"

#include "base/quote.h"
#include "base/shorten.h"
#include "output/view/profile_tables.h"
#include "output/view/tables.h"
#include "programs/report/label.h"

#include <stdlib.h>

#define LONGEST_COMMAND 200
#define LONGEST_FUNCTION 90

const struct headline_figure headline_figures[HEADLINE_FIGURES] = {
	{ METRIC_WALL, "wall time", "Wall time" },
	{ METRIC_CPU, "CPU time", "CPU time" },
	{ METRIC_PEAK_MEMORY, "memory", "Peak memory" },
};

struct quantity signed_percent(double value)
{
	if (value == 0)
		return (struct quantity){ "0%" };
	if (fabs(value) < 0.05)
		return (struct quantity){ "0.0%" };
	return units_printf(fabs(value) < 1e6 ? "%+.1f%%" : "%+.1e%%", value);
}

void describe_side(struct buf *text, const struct comparison *comparison, int side)
{
	const struct compare_set *set = &comparison->sides[side];
	size_t count =
		comparison->of_totals ? set->index.count : set->runs[compare_set_outcome(set)];

	buf_printf(text, "%s: %zu %s%s", set->path, count, comparison->of_totals ? "record" : "run",
		   count == 1 ? "" : "s");
	if (set->has_many_hosts || set->host[0])
		buf_printf(text, " on %s", set->has_many_hosts ? "several hosts" : set->host);
	if (set->size > 0 && !set->has_many_sizes)
		buf_printf(text, ", with %d rank%s", set->size, set->size == 1 ? "" : "s");
	if (!set->has_many_commands) {
		buf_puts(text, "; ");
		shorten(text, set->name ? set->name : set->index.entries->command, LONGEST_COMMAND);
	}
}

int describe_verdict(struct buf *text, const struct comparison *comparison)
{
	const struct figure_change *wall =
		comparison_find(comparison, metric_info[METRIC_WALL].name);
	const struct compare_set *b = &comparison->sides[1];

	if (compare_set_outcome(comparison->sides) == RUN_FAILED ||
	    compare_set_outcome(b) == RUN_FAILED) {
		buf_puts(text, "not known, since one side has no run that succeeded");
		return 0;
	}
	double before = wall ? sample_mean(&wall->of[0]) : 0,
	       after = wall ? sample_mean(&wall->of[1]) : 0;
	if (!(before > 0 && after > 0)) {
		buf_puts(text, "not known, since one side has no wall time");
		return 0;
	}
	bool is_tested = measured(wall->welch.margin);
	double factor = MAX(after / before, before / after);
	if (is_tested && !change_exceeds_noise(wall)) {
		buf_printf(text, "no clear difference in speed; one of less than %s would not show",
			   table_share(100 * wall->welch.margin / before).text);
		return 0;
	}
	if (after == before) {
		buf_printf(text, "%c took as long as A", b->letter);
		return 0;
	}
	buf_printf(text, "%c %s %s times %s than A%s", b->letter, is_tested ? "is" : "was",
		   units_printf(factor < 1.01  ? "%.4f"
				: factor < 1e6 ? "%.2f"
					       : "%.1e",
				factor)
			   .text,
		   after > before ? "slower" : "faster", is_tested ? "" : ", which may be noise");
	return after > before ? 1 : -1;
}

static void add_function(struct buf *text, const struct function_change *change)
{
	double amount = change->of[1] - change->of[0];

	buf_puts(text, text->len > 0 ? "; " : "");
	shorten(text, change->frame->name, LONGEST_FUNCTION);
	buf_printf(text, " is %s by %s", amount > 0 ? "slower" : "faster",
		   units_seconds(fabs(amount)).text);
}

void describe_functions(struct buf *text, const struct comparison *comparison)
{
	const struct function_change *first = comparison->functions;

	if (!first)
		return;
	if (comparison->function_count == 0) {
		buf_puts(text, "no function changed beyond the noise");
		return;
	}
	const struct function_change *last = first + comparison->function_count - 1;
	if (first->of[1] > first->of[0])
		add_function(text, first);
	if (last->of[1] < last->of[0])
		add_function(text, last);
}

void describe_method(struct buf *text, const struct comparison *comparison)
{
	bool is_tested = false;

	for (size_t i = 0; i < comparison->change_count; i++)
		is_tested |= measured(comparison->changes[i].welch.margin);
	if (is_tested)
		buf_printf(
			text,
			"Figures are %s. The noise is the margin of the change at %.0f%%, by %s.",
			comparison->of_totals ? "totals of each command's median" : "means",
			100 * WELCH_CONFIDENCE,
			comparison->pairs > 0 ? "a paired t-test, since the runs took turns"
					      : "Welch's t-test");
	else if (comparison->of_totals)
		buf_puts(text, "One total a side cannot tell a change from noise.");
	else
		buf_puts(text, "A single run cannot tell a change from noise; measure both sides "
			       "with --repeat.");
}

static struct quantity format_verdict(double exceeds_noise)
{
	return exceeds_noise ? (struct quantity){ "beyond noise" }
			     : (struct quantity){ "within noise" };
}

static void add_sides(struct table *table, const struct comparison *comparison, const double *of,
		      table_formatter *format)
{
	for (int side = 0; side < SIDES; side++)
		table_cell(table, (const char[]){ comparison->sides[side].letter, '\0' }, of[side],
			   format);
}

static double percent_of(double amount, double before)
{
	return before != 0 ? 100 * amount / fabs(before) : UNMEASURED;
}

static bool has_gate(const struct comparison *comparison, const struct figure_change *change)
{
	for (size_t i = 0; i < comparison->gates->count; i++)
		if (same(comparison->gates->list[i].budget.name, change->name))
			return true;
	return false;
}

static bool is_major(const struct comparison *comparison, int metric)
{
	const struct compare_set *sides = comparison->sides;

	if (metric == METRIC_PEAK_MEMORY_UPPER)
		return sides[0].index.doubtful_peaks + sides[1].index.doubtful_peaks > 0;
	return metric < 0 || figure_is_major(metric);
}

size_t changes_table(struct table *table, const struct comparison *comparison, bool folds)
{
	size_t folded = 0;
	struct buf *name;

	for (size_t i = 0; i < comparison->change_count; i++) {
		const struct figure_change *change = &comparison->changes[i];
		const double of[] = { sample_mean(&change->of[0]), sample_mean(&change->of[1]) };
		bool is_minor =
			!is_major(comparison, change->metric) && !has_gate(comparison, change);
		if (!(fabs(of[0]) > 0 || fabs(of[1]) > 0))
			continue;
		folded += folds && is_minor;
		if ((folds && is_minor) || !(name = table_row(table)))
			continue;
		quote_visible(name, change->metric >= 0 ? metric_info[change->metric].label
							: change->name);
		add_sides(table, comparison, of, figure_format(change->name));
		table_cell(table, "change", change->percent, signed_percent);
		table_cell(table, "noise", percent_of(change->welch.margin, of[0]), table_share);
		table_cell(table, "verdict",
			   measured(change->welch.margin) ? change_exceeds_noise(change)
							  : UNMEASURED,
			   format_verdict);
	}
	return folded;
}

static struct quantity signed_seconds(double value)
{
	return units_printf("%c%s", value < 0 ? '-' : '+', units_seconds(fabs(value)).text);
}

static struct quantity slower_or_faster(double amount)
{
	return amount > 0 ? (struct quantity){ "slower" } : (struct quantity){ "faster" };
}

void function_changes_table(struct table *table, const struct comparison *comparison, size_t top)
{
	size_t count = comparison->function_count;
	struct buf *name;

	/* The list runs from the greatest increase to the greatest decrease, so its middle goes. */
	size_t head = 0, tail = count;
	while (head < tail && (!top || head + count - tail < top)) {
		const double *first = comparison->functions[head].of,
			     *last = comparison->functions[tail - 1].of;
		if (first[1] - first[0] >= last[0] - last[1])
			head++;
		else
			tail--;
	}
	for (size_t i = 0; i < count; i++) {
		const struct function_change *change = &comparison->functions[i];
		double amount = change->of[1] - change->of[0];
		if ((i >= head && i < tail) || !(name = table_row(table)))
			continue;
		describe_frame(name, change->frame, LONGEST_FUNCTION);
		add_sides(table, comparison, change->of, units_seconds);
		table_cell(table, "change", amount, signed_seconds);
		table_cell(table, "noise", change->margin, units_seconds);
		table_cell(table, "verdict", amount, slower_or_faster);
	}
}

bool command_changes_table(struct table *table, const struct comparison *comparison, size_t top)
{
	size_t rows = top ? MIN(top, comparison->command_count) : comparison->command_count;
	const char **commands = calloc(rows + 1, sizeof(*commands));
	struct buf *name;

	if (!commands)
		return false;
	for (size_t i = 0; i < rows; i++)
		commands[i] = comparison->commands[i].command;
	for (size_t i = 0; i < rows && (name = table_row(table)); i++) {
		const double *of = comparison->commands[i].of;
		label_add(name, commands, rows, i);
		add_sides(table, comparison, of, figure_format(comparison->key));
		table_cell(table, "change", percent_of(of[1] - of[0], of[0]), signed_percent);
	}
	free(commands);
	return true;
}
