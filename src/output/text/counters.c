#include "config.h"

#include "output/text/counters.h"

#include "base/generic_events.h"
#include "base/units.h"
#include "output/view/ratios.h"

bool counter_is_clock(const struct counter *counter)
{
	struct event_code code;
	return ratio_generic_code(counter->name, &code) && generic_is_clock(&code);
}

struct quantity counter_figure(const struct counter *counter)
{
	return counter_is_clock(counter) ? units_seconds(counter->value / 1e9)
					 : units_si(counter->value, "");
}

static void add_ratio(struct lines *lines, const struct record *record,
		      const struct counter *counter)
{
	struct ratio ratio = ratio_of(record, counter);

	if (ratio.kind == RATIO_PER_CYCLE)
		line_detail(lines, "; ", "%.2f per cycle", ratio.value);
	else if (ratio.kind == RATIO_MISS_RATE)
		line_detail(lines, "; ", "%.2f%% of %s", 100 * ratio.value, ratio.whole->name);
	else if (ratio.kind == RATIO_FLOPS)
		line_detail(lines, "; ", "%s", units_si(ratio.value, "FLOP/s").text);
}

static void add_limits(struct lines *lines, const struct counter *counter)
{
	if (counter_is_partial(counter))
		line_detail(lines, "; ", "%.1f%% coverage", 100 * counter->coverage);
	if (counter->user_only)
		line_detail(lines, "; ", "user-only");
}

void counter_details(struct lines *lines, const struct record *record,
		     const struct counter *counter)
{
	add_ratio(lines, record, counter);
	add_limits(lines, counter);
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
	add_ratio(lines, record, instructions);
	add_limits(lines, instructions->coverage < cycles->coverage ? instructions : cycles);
	line_end(lines);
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
		counter_details(lines, record, counter);
		line_end(lines);
		label = "";
	}
}

void counters_json(struct json *j, const struct record *record, const struct count *parts)
{
	json_begin_object(j, "counters");
	for (size_t i = 0; i < record->counter_count; i++) {
		const struct counter *counter = &record->counters[i];
		struct count count =
			parts ? parts[i] : (struct count){ counter->value, counter->coverage };
		if (!measured(count.value)) {
			/* The job's list of events must be whole, however terse the rest. */
			bool was_terse = j->terse;
			j->terse &= parts != NULL;
			json_nothing(j, counter->name);
			j->terse = was_terse;
			continue;
		}
		json_begin_object(j, counter->name);
		json_number(j, "value", count.value, 0);
		json_number(j, "coverage", count.coverage, 4);
		json_bool(j, "user_only", counter->user_only);
		json_end_object(j);
	}
	json_end_object(j);
}
