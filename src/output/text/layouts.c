/* The text that people read after a run, in whichever layout is in force. */
#include "config.h"

#include "base/message.h"
#include "output/compat/bsd.h"
#include "output/compat/gnu.h"
#include "output/output.h"
#include "output/text/text.h"

void text_tables(struct lines *lines, const struct record *record,
		 const struct output_options *options, bool follows_report)
{
	if (!record_has_run(record))
		return;
	if (!follows_report) {
		preload_lines(lines, record);
		profile_line(lines, record);
	}
	profile_tables(lines, record);
	if (follows_report)
		summary_tables(lines, record);
	if (options->each_rank)
		each_rank_table(lines, record);
	preload_tables(lines, record, options->flat);
	if (options->programs)
		programs_text(lines, record);
}

static void write_text(struct output *output, const struct record *record)
{
	const struct output_options *options = output->options;
	enum layout layout = options->layout;
	struct buf *out = &output->text;
	struct lines lines = { .out = out,
			       .colour = options->colour,
			       .folds = options->on_terminal && !options->all };

	if (layout == LAYOUT_OWN)
		text_report(&lines, record, !options->quiet);
	if (layout == LAYOUT_GNU) {
		if (!options->quiet && options->format != gnu_portable_format)
			gnu_status_line(out, record);
		gnu_report(out, options->format, record);
	}
	if (layout == LAYOUT_BSD) {
		if (!options->quiet && record->exit.timed_out)
			message_add(out, "command timed out");
		if (!options->quiet && record->exit.signal)
			message_add(out, "command terminated abnormally");
		bsd_times(out, record, options->bsd_readable);
	}
	if (options->bsd_long)
		bsd_usage(out, record);
	if (layout != LAYOUT_NONE)
		text_tables(&lines, record, options, layout == LAYOUT_OWN);
}

/* What it needs depends on the layout. */
const struct output_format text_output = { .can_append = true, .write = write_text };
