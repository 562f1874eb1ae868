/* --compare --html. */
#include "config.h"

#include "output/html/html.h"
#include "output/html/html_table.h"
#include "programs/report/comparison_view.h"

#define MOST_ROWS 500

/* Empties the text. There is no notice without one. */
static void add_notice(struct buf *out, enum tone tone, const char *label, struct buf *text)
{
	if (text->len > 0)
		html_notice(out, tone, label, text->data);
	out->failed |= text->failed;
	buf_free(text);
}

static void add_notices(struct buf *out, const struct comparison *comparison)
{
	static const enum tone of_result[] = {
		[GATE_MET] = TONE_GOOD, [GATE_UNCERTAIN] = TONE_WARNING, [GATE_NOT_MET] = TONE_BAD
	};
	struct buf text = { 0 };
	int verdict = describe_verdict(&text, comparison);

	add_notice(out,
		   verdict > 0   ? TONE_BAD
		   : verdict < 0 ? TONE_GOOD
				 : TONE_HINT,
		   "Speed", &text);
	describe_functions(&text, comparison);
	add_notice(out, TONE_HINT, "Profile", &text);
	for (size_t i = 0; i < comparison->gates->count; i++) {
		enum gate_result result =
			gate_judge(&comparison->gates->list[i], comparison, &text);
		add_notice(out, of_result[result], "Budget", &text);
	}
	for (size_t i = 0; i < comparison->warning_count; i++)
		html_notice(out, TONE_WARNING, "Note", buf_text(&comparison->warnings[i]));
}

static void add_tiles(struct buf *out, const struct comparison *comparison)
{
	buf_puts(out, "<dl class=\"tiles\">\n");
	for (int i = 0; i < HEADLINE_FIGURES; i++) {
		const struct metric_info *info = &metric_info[headline_figures[i].metric];
		const struct figure_change *change = comparison_find(comparison, info->name);
		if (!change || !measured(change->percent))
			continue;
		html_tile(out, headline_figures[i].title, signed_percent(change->percent).text,
			  UNMEASURED, "from %s to %s%s",
			  html_figure(sample_mean(&change->of[0]), info->unit).text,
			  html_figure(sample_mean(&change->of[1]), info->unit).text,
			  !measured(change->welch.margin) ? ""
			  : change_exceeds_noise(change)  ? ", beyond noise"
							  : ", within noise");
	}
	buf_puts(out, "</dl>\n");
}

static void add_tables(struct buf *out, const struct comparison *comparison)
{
	const char letter[] = { comparison->sides[1].letter, '\0' };
	struct table table = { 0 };
	struct buf text = { 0 };

	function_changes_table(&table, comparison, MOST_ROWS);
	if (table.row_count > 0) {
		html_heading(out, "Functions");
		html_remark(out, "The self time of those that changed beyond noise.");
	}
	html_table(out, &table,
		   &(struct html_table_style){ .names = "function",
					       .bars = letter,
					       .count = comparison->function_count });

	html_heading(out, comparison->of_totals ? "Totals, and the highest peaks" : "Figures");
	describe_method(&text, comparison);
	html_remark(out, "%s", buf_text(&text));
	buf_free(&text);
	changes_table(&table, comparison, false);
	html_table(out, &table, &(struct html_table_style){ .names = "figure" });

	out->failed |= !command_changes_table(&table, comparison, MOST_ROWS);
	if (table.row_count > 0) {
		html_heading(out, "Commands");
		html_remark(out, "The %s of each, the greatest change first.", comparison->key);
	}
	html_table(out, &table,
		   &(struct html_table_style){ .names = "command",
					       .bars = letter,
					       .count = comparison->command_count });
}

void comparison_page(struct buf *out, const struct comparison *list, size_t count)
{
	html_begin(out, "a comparison");
	for (const struct comparison *one = list; one < list + count; one++) {
		buf_printf(out, "<header><p><b>timem</b></p>\n<h1>From A to %c</h1>\n",
			   one->sides[1].letter);
		for (int side = 0; side < SIDES; side++) {
			struct buf text = { 0 };
			describe_side(&text, one, side);
			buf_printf(out, "<p><b>%c</b> <span>", one->sides[side].letter);
			html_text(out, buf_text(&text));
			buf_puts(out, "</span></p>\n");
			buf_free(&text);
		}
		buf_puts(out, "</header>\n");
		add_notices(out, one);
		add_tiles(out, one);
		add_tables(out, one);
	}
	html_end(out);
}
