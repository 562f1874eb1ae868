/* The lines of the counters. */
#include "config.h"

#include "output/text/text.h"

#include "output/view/counters.h"

static void end_line(struct lines *lines, const struct record *record,
		     const struct counter *counter, const struct counter *least_covered)
{
	struct buf details = { 0 };

	counter_details(&details, record, counter, least_covered);
	if (details.len > 0)
		line_detail(lines, "; ", "%s", details.data);
	line_end(lines);
	buf_free(&details);
}

/* The default pair has one line, in plain words. */
static bool add_default_pair(struct lines *lines, const struct record *record)
{
	const struct counter *instructions = record_find_counter(record, COUNTER_INSTRUCTIONS);
	const struct counter *cycles = record_find_counter(record, COUNTER_CYCLES);

	if (record->counter_count != 2 || !instructions || !measured(instructions->value) ||
	    !cycles || !measured(cycles->value) || instructions->user_only != cycles->user_only)
		return false;
	line_begin(lines, "counters", NULL);
	line_detail(lines, "", "%s instructions, %s cycles", counter_figure(instructions).text,
		    counter_figure(cycles).text);
	end_line(lines, record, instructions,
		 instructions->coverage < cycles->coverage ? instructions : cycles);
	return true;
}

void counters_text(struct lines *lines, const struct record *record)
{
	const char *label = "counters";

	if (add_default_pair(lines, record))
		return;
	for (size_t i = 0; i < record->counter_count; i++) {
		const struct counter *counter = &record->counters[i];
		if (!measured(counter->value))
			continue;
		line_begin(lines, label, counter_figure(counter).text);
		line_detail(lines, "", "%s", counter->name);
		end_line(lines, record, counter, counter);
		label = "";
	}
}
