/* The profile in the text report. */
#include "config.h"

#include "output/text/text.h"

#include "output/view/profile_tables.h"

#define MOST_FUNCTIONS 15
#define MOST_PYTHON_FUNCTIONS 10
#define MOST_WAITING_FUNCTIONS 5

void profile_line(struct lines *lines, const struct record *record)
{
	struct buf text = { 0 };

	if (!record->profile.method)
		return;
	describe_sampling(&text, record);
	line_begin(lines, "profile", table_whole(record->profile.samples).text);
	line_detail(lines, "", "%s", buf_text(&text));
	line_end(lines);
	buf_free(&text);
}

void profile_tables(struct lines *lines, const struct record *record)
{
	struct table table = { 0 };

	if (!record->profile.method)
		return;
	hot_functions_table(&table, record, MOST_FUNCTIONS);
	table_finish(&table, lines, "function");
	python_functions_table(&table, record, MOST_PYTHON_FUNCTIONS);
	table_finish(&table, lines, "Python function, with the native code that it called");
	waiting_functions_table(&table, record, MOST_WAITING_FUNCTIONS);
	table_finish(&table, lines, "waiting function, summed over threads");
}
