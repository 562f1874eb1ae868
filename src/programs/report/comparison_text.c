#include "config.h"

#include "programs/report/comparison_view.h"

/* Empties the text. There is no line without one. */
static void add_line(struct lines *lines, const char *label, enum emphasis emphasis,
		     struct buf *text)
{
	if (text->len > 0) {
		line_begin(lines, label, NULL);
		lines_styled(lines, emphasis, text->data);
		line_end(lines);
	}
	lines->out->failed |= text->failed;
	buf_free(text);
}

static void add_result(struct lines *lines, const struct comparison *comparison)
{
	line_begin(lines, "result", NULL);
	for (int i = 0; i < HEADLINE_FIGURES; i++) {
		const struct headline_figure *figure = &headline_figures[i];
		const struct figure_change *change =
			comparison_find(comparison, metric_info[figure->metric].name);
		if (!change || !measured(change->percent))
			continue;
		if (measured(change->welch.margin) && !change_exceeds_noise(change))
			line_detail(lines, "; ", "no clear change of %s", figure->words);
		else
			line_detail(lines, "; ", "%s %s", figure->words,
				    signed_percent(change->percent).text);
	}
	line_end(lines);
}

static void add_headline(struct lines *lines, const struct comparison *comparison)
{
	static const enum emphasis of_result[] = {
		[GATE_UNCERTAIN] = EMPHASIS_STRONG, [GATE_NOT_MET] = EMPHASIS_ALARM
	};
	struct buf text = { 0 };

	lines_styled(lines, EMPHASIS_STRONG, "timem:");
	buf_printf(lines->out, " from A to %c\n", comparison->sides[1].letter);
	for (int side = 0; side < SIDES; side++) {
		describe_side(&text, comparison, side);
		add_line(lines, (const char[]){ comparison->sides[side].letter, '\0' },
			 EMPHASIS_NONE, &text);
	}
	describe_verdict(&text, comparison);
	add_line(lines, "speed", EMPHASIS_STRONG, &text);
	add_result(lines, comparison);
	describe_functions(&text, comparison);
	add_line(lines, "profile", EMPHASIS_NONE, &text);
	for (size_t i = 0; i < comparison->gates->count; i++) {
		enum gate_result result =
			gate_judge(&comparison->gates->list[i], comparison, &text);
		add_line(lines, "budget", of_result[result], &text);
	}
	for (size_t i = 0; i < comparison->warning_count; i++) {
		buf_puts(&text, buf_text(&comparison->warnings[i]));
		add_line(lines, "note", EMPHASIS_NONE, &text);
	}
}

static void finish_top(struct table *table, struct lines *lines, const char *heading, size_t count)
{
	size_t hidden = count - table->row_count;

	table_finish(table, lines, heading);
	if (hidden > 0)
		buf_printf(lines->out, "  (%zu more; --top 0 lists all)\n", hidden);
}

void comparison_text(struct lines *lines, const struct comparison *comparison, size_t top)
{
	struct table table = { 0 };
	struct buf text = { 0 };

	add_headline(lines, comparison);
	size_t folded = changes_table(&table, comparison, lines->folds);
	table_finish(&table, lines,
		     comparison->of_totals ? "total (of peaks, the highest)" : "figure");
	lines_say_folded(lines, folded);
	describe_method(&text, comparison);
	buf_printf(lines->out, "\n  %s\n", buf_text(&text));

	function_changes_table(&table, comparison, top);
	finish_top(&table, lines, "self time of each function that changed",
		   comparison->function_count);
	buf_truncate(&text, 0);
	buf_printf(&text, "%s of each command, the greatest change first", comparison->key);
	lines->out->failed |= !command_changes_table(&table, comparison, top);
	finish_top(&table, lines, buf_text(&text), comparison->command_count);
	buf_free(&text);
}
