#include "config.h"

#include "report/counters.h"

#include "base/units.h"

void counters_text(struct lines *lines, const struct record *record)
{
	for (size_t i = 0; i < record->counter_count; i++) {
		const struct counter *counter = &record->counters[i];
		if (!measured(counter->value))
			continue;
		line_begin(lines, "counters", NULL);
		line_detail(lines, "", "%s %s", units_si(counter->value, "").text, counter->name);
		line_end(lines);
	}
}

void counters_json(struct json *j, const struct record *record)
{
	json_begin_object(j, "counters");
	for (size_t i = 0; i < record->counter_count; i++) {
		const struct counter *counter = &record->counters[i];
		if (!measured(counter->value)) {
			json_null(j, counter->name);
			continue;
		}
		json_begin_object(j, counter->name);
		json_number(j, "value", counter->value, 0);
		json_number(j, "coverage", counter->coverage, 4);
		json_bool(j, "user_only", counter->user_only);
		json_end_object(j);
	}
	json_end_object(j);
}
