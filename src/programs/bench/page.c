#include "config.h"

#include "programs/bench/outputs.h"

#include "output/html/chart.h"
#include "output/html/html.h"
#include "output/html/html_table.h"
#include "output/html/parts.h"
#include "programs/bench/view.h"

#include <ctype.h>
#include <stdio.h>

#define MOST_CHARTED 40
#define ROW_HEIGHT 38
#define MOST_TICKS 8
/* Runs at the same one of so many places share a dot. */
#define PLACES 400

struct page {
	struct buf *out;
	bool has_begun;
};

static void add_answer(void *context, const char *label UNUSED, const char *text)
{
	struct page *page = context;

	if (page->has_begun) {
		html_notice(page->out, TONE_HINT, "Also", text);
		return;
	}
	page->has_begun = true;
	html_begin(page->out, text);
	buf_puts(page->out, "<header><p><b>" BENCH_PROGRAM "</b></p>\n<h1>");
	html_text(page->out, text);
	buf_puts(page->out, "</h1></header>\n");
}

static void add_remark(void *out, const char *label, const char *text)
{
	char capitalized[16];

	snprintf(capitalized, sizeof(capitalized), "%c%s", toupper((unsigned char)*label),
		 label + 1);
	html_notice(out, same(label, RUNS_LABEL) ? TONE_HINT : TONE_WARNING, capitalized, text);
}

static void add_dots(const struct stack *stack, const struct result *result, enum colour colour,
		     int top)
{
	const struct result_figure *wall = result_wall(result);
	bool taken[PLACES + 1] = { 0 };

	buf_printf(stack->out, "<text x=\"4\" y=\"%d\">", top + 13);
	html_text(stack->out, result->label);
	buf_puts(stack->out, "</text>\n");
	for (size_t i = 0; i < result->runs; i++) {
		double at = axis_percent(&stack->axis, wall->values[i]);
		size_t place = (size_t)MIN(MAX(at * PLACES / 100, 0), PLACES);
		if (!taken[place])
			buf_printf(stack->out,
				   "<circle class=\"dot faint c%d\" "
				   "cx=\"%.2f%%\" cy=\"%d\" r=\"4\"><title>run %zu: "
				   "%s</title></circle>",
				   colour, at, top + 25, i + 1,
				   units_seconds(wall->values[i]).text);
		taken[place] = true;
	}
}

static void add_chart(struct buf *out, const struct results *results)
{
	double longest_s = 0;

	for (size_t i = 0; i < results->count; i++)
		longest_s = MAX(longest_s, result_wall(&results->list[i])->all.max);
	struct stack stack = { out, .axis = axis_to(longest_s, UNIT_SECONDS, MOST_TICKS, 1e-5) };
	axis_round_up(&stack.axis);
	chart_begin(&stack, "Each run");
	chart_plot(&stack, "The wall time of each run", (int)results->count * ROW_HEIGHT);
	for (size_t i = 0; i < results->count; i++)
		add_dots(&stack, &results->list[i],
			 &results->list[i] == results->reference ? COLOUR_GREEN : COLOUR_BLUE,
			 (int)i * ROW_HEIGHT);
	chart_end(&stack);
}

void bench_page(struct buf *out, const struct results *results)
{
	struct table table = { 0 };

	view_answer(results, add_answer, &(struct page){ .out = out });
	view_remarks(results, add_remark, out);
	part_scaling(out, &results->scaling);
	html_heading(out, "Wall time");
	if (results->count <= MOST_CHARTED)
		add_chart(out, results);
	view_times(&table, results);
	html_table(out, &table, &(struct html_table_style){ .names = "command", .bars = "mean" });
	html_heading(out, "Medians of other figures");
	view_costs(&table, results);
	html_table(out, &table, &(struct html_table_style){ .names = "command" });
	if (view_legend(results))
		html_remark(out, "%s", view_legend(results));
	html_end(out);
}
