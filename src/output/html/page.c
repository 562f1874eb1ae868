/* --html: a record as one page that needs nothing else. */
#include "config.h"

#include "output/html/html.h"
#include "output/html/parts.h"
#include "output/output.h"

#define LONGEST_TITLE 100

static void write_page(struct output *output, const struct record *record)
{
	struct buf *out = &output->text, title = { 0 };

	record_add_command(&title, record, LONGEST_TITLE);
	html_begin(out, buf_text(&title));
	buf_free(&title);
	part_headline(out, record);
	if (record_has_run(record)) {
		part_profile(out, record);
		part_runs(out, record);
		part_history(out, record);
	}
	part_ranks(out, record);
	part_nodes(out, record);
	part_details(out, record);
	html_end_with(out, record->profile.method ? flame_js : "");
}

const struct output_format html_output = { .needs = NEED_RECORD, .write = write_page };
