#include "config.h"

#include "output/html/page.h"

#include "base/shorten.h"
#include "output/html/html.h"
#include "output/html/parts.h"

#define LONGEST_TITLE 100

void page_of_record(struct buf *out, const struct record *record)
{
	struct buf title = { 0 };

	shorten_command(&title, record->command, LONGEST_TITLE);
	html_begin(out, buf_text(&title));
	buf_free(&title);
	part_headline(out, record);
	if (record_has_run(record)) {
		part_runs(out, record);
		part_history(out, record);
	}
	part_ranks(out, record);
	part_nodes(out, record);
	part_details(out, record);
	html_end(out);
}
