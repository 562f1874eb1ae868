#include "config.h"

#include "base/quote.h"
#include "base/shorten.h"
#include "output/view/tables.h"
#include "programs/report/comparison.h"
#include "programs/report/label.h"

#include <stdio.h>
#include <stdlib.h>

#define LONGEST_COMMAND 200

static void add_set(struct lines *lines, const struct comparison *comparison, int index)
{
	const struct compare_set *set = &comparison->sides[index];
	size_t count =
		comparison->of_totals ? set->index.count : set->runs[compare_set_outcome(set)];
	const char label[] = { compare_set_letter(index), '\0' };
	struct buf command = { 0 };

	line_begin(lines, label, NULL);
	line_detail(lines, "", "%s: %zu %s%s", set->path, count,
		    comparison->of_totals ? "record" : "run", count == 1 ? "" : "s");
	if (set->has_many_hosts || set->host[0])
		line_detail(lines, " ", "on %s", set->has_many_hosts ? "several hosts" : set->host);
	if (set->size > 0 && !set->has_many_sizes)
		line_detail(lines, ", ", "with %d rank%s", set->size, set->size == 1 ? "" : "s");
	shorten(&command, set->index.entries->command, LONGEST_COMMAND);
	if (!set->has_many_commands)
		line_detail(lines, "; ", "%s", buf_text(&command));
	line_end(lines);
	buf_free(&command);
}

static struct quantity signed_percent(double value)
{
	struct quantity result = { "0%" };

	if (value != 0)
		snprintf(result.text, sizeof(result.text),
			 fabs(value) < 1e6 ? "%+.1f%%" : "%+.1e%%", value);
	return result;
}

static struct quantity format_verdict(double exceeds_noise)
{
	return exceeds_noise ? (struct quantity){ "beyond noise" }
			     : (struct quantity){ "within noise" };
}

static bool has_figures(const struct figure_change *change)
{
	return fabs(sample_mean(&change->of[0])) > 0 || fabs(sample_mean(&change->of[1])) > 0;
}

/* Returns true if there were enough runs for the t-test. */
static bool add_change(struct table *table, const struct figure_change *change)
{
	double a = sample_mean(&change->of[0]), b = sample_mean(&change->of[1]);
	struct buf *name = has_figures(change) ? table_row(table) : NULL;
	bool is_tested = measured(change->welch.margin);

	if (!name)
		return false;
	quote_visible(name, change->metric >= 0 ? metric_info[change->metric].label : change->name);
	table_cell(table, "A", a, figure_format(change->name));
	table_cell(table, "B", b, figure_format(change->name));
	table_cell(table, "change", change->percent, signed_percent);
	table_cell(table, "noise", a != 0 ? 100 * change->welch.margin / fabs(a) : UNMEASURED,
		   table_share);
	table_cell(table, "verdict", is_tested ? change_exceeds_noise(change) : UNMEASURED,
		   format_verdict);
	return is_tested;
}

static void add_changes(struct lines *lines, const struct comparison *comparison)
{
	struct table table = { 0 };
	bool is_tested = false;
	size_t folded = 0;

	for (size_t i = 0; i < comparison->change_count; i++) {
		const struct figure_change *change = &comparison->changes[i];
		if (lines->folds && change->metric >= 0 && !figure_is_major(change->metric))
			folded += has_figures(change);
		else
			is_tested |= add_change(&table, change);
	}
	table_finish(&table, lines,
		     comparison->of_totals ? "total (of peaks, the highest)" : "figure");
	lines_say_folded(lines, folded);
	if (is_tested)
		buf_printf(lines->out,
			   "\n  Figures are means. The noise is the margin of the change at "
			   "%.0f%%, by Welch's t-test.\n",
			   100 * WELCH_CONFIDENCE);
	else if (comparison->of_totals)
		buf_puts(lines->out, "\n  One total a side cannot tell a change from noise.\n");
	else
		buf_puts(lines->out,
			 "\n  A single run cannot tell a change from noise; measure both "
			 "sides with --repeat.\n");
}

static void add_commands(struct lines *lines, const struct comparison *comparison, size_t top)
{
	size_t count = comparison->command_count, rows = top ? MIN(top, count) : count;
	const char **commands = calloc(rows + 1, sizeof(*commands));
	table_formatter *format = figure_format(comparison->key);
	struct table table = { 0 };
	struct buf *name, heading = { 0 };

	lines->out->failed |= !commands;
	for (size_t i = 0; commands && i < rows; i++)
		commands[i] = comparison->commands[i].command;
	for (size_t i = 0; commands && i < rows && (name = table_row(&table)); i++) {
		const double *of = comparison->commands[i].of;
		label_add(name, commands, rows, i);
		table_cell(&table, "A", of[0], format);
		table_cell(&table, "B", of[1], format);
		table_cell(&table, "change", of[0] > 0 ? 100 * (of[1] - of[0]) / of[0] : UNMEASURED,
			   signed_percent);
	}
	buf_printf(&heading, "%s of each command, the greatest change first", comparison->key);
	table_finish(&table, lines, buf_text(&heading));
	if (rows < count)
		buf_printf(lines->out, "  (%zu more; --top 0 lists all)\n", count - rows);
	buf_free(&heading);
	free(commands);
}

static void add_result(struct lines *lines, const struct comparison *comparison)
{
	static const struct {
		int metric;
		const char *words;
	} headline[] = { { METRIC_WALL, "wall time" },
			 { METRIC_CPU, "CPU time" },
			 { METRIC_PEAK_MEMORY, "memory" } };

	line_begin(lines, "result", NULL);
	for (size_t k = 0; k < COUNT_OF(headline); k++) {
		for (size_t i = 0; i < comparison->change_count; i++) {
			const struct figure_change *change = &comparison->changes[i];
			if (change->metric != headline[k].metric || !measured(change->percent))
				continue;
			if (measured(change->welch.margin) && !change_exceeds_noise(change))
				line_detail(lines, "; ", "no clear change of %s",
					    headline[k].words);
			else
				line_detail(lines, "; ", "%s %s", headline[k].words,
					    signed_percent(change->percent).text);
		}
	}
	line_end(lines);
}

void comparison_text(struct lines *lines, const struct comparison *comparison, size_t top)
{
	lines_styled(lines, EMPHASIS_STRONG, "timem:");
	buf_puts(lines->out, " from A to B\n");
	for (int side = 0; side < SIDES; side++)
		add_set(lines, comparison, side);
	add_result(lines, comparison);
	for (size_t i = 0; i < comparison->warning_count; i++) {
		line_begin(lines, "note", NULL);
		line_detail(lines, "", "%s", buf_text(&comparison->warnings[i]));
		line_end(lines);
	}
	add_changes(lines, comparison);
	add_commands(lines, comparison, top);
}
