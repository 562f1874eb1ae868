#include "config.h"

#include "programs/bench/outputs.h"

#include "cli/program.h"
#include "output/text/text.h"
#include "programs/bench/view.h"

#include <unistd.h>

static void add_sentence(void *lines, const char *label, const char *text)
{
	if (label) {
		line_begin(lines, label, NULL);
		line_detail(lines, "", "%s", text);
	} else {
		lines_styled(lines, EMPHASIS_STRONG, text);
	}
	line_end(lines);
}

void bench_text(struct buf *out, const struct results *results)
{
	enum bench_style style = results->all->options->style;
	struct lines lines = { out, .colour = style == STYLE_FULL || style == STYLE_COLOR ||
					      (style == STYLE_AUTO &&
					       terminal_takes_colour(STDOUT_FILENO)) };
	struct table table = { 0 };

	view_answer(results, add_sentence, &lines);
	scaling_lines(&lines, &results->scaling);
	view_remarks(results, add_sentence, &lines);
	view_times(&table, results);
	table_finish(&table, &lines, "wall time of");
	view_costs(&table, results);
	table_finish(&table, &lines, "medians of");
	if (view_legend(results))
		buf_printf(out, "  %s\n", view_legend(results));
	scaling_tables(&lines, &results->scaling);
}
