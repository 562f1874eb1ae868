#include "config.h"

#include "page/page.h"

#include "report/text.h"

void page_of_record(struct buf *out, const struct record *record)
{
	struct buf text = { 0 };

	text_report(&(struct lines){ .out = &text }, record, true);
	buf_puts(out, "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>timem</title>\n<pre>");
	for (const char *c = buf_text(&text); *c; c++)
		buf_printf(out, strchr("<&", *c) ? "&#%d;" : "%c", *c);
	buf_puts(out, "</pre>\n");
	buf_free(&text);
}

void page_of_roster(struct buf *out, const struct roster *roster)
{
	buf_puts(out, "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>timem</title>\n<table>");
	for (size_t i = 0; i < roster->count; i++) {
		buf_printf(out, "<tr><td>%.3f s<td>", roster->entries[i].metrics[METRIC_WALL]);
		for (const char *c = roster->entries[i].command; *c; c++)
			buf_printf(out, strchr("<&", *c) ? "&#%d;" : "%c", *c);
	}
	buf_puts(out, "</table>\n");
}
