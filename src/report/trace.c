#include "config.h"

#include "report/trace.h"

#include "base/json.h"

void trace_of_record(struct buf *out, const struct record *record)
{
	struct json j = { .out = out, .spread = 2 };

	json_begin_object(&j, NULL);
	json_begin_array(&j, "traceEvents");
	json_begin_object(&j, NULL);
	json_text(&j, "name", record->command[0]);
	json_text(&j, "ph", "X");
	json_whole(&j, "pid", record->pid);
	json_whole(&j, "tid", record->pid);
	json_whole(&j, "ts", 0);
	json_number(&j, "dur", record->metrics[METRIC_WALL] * 1e6, 0);
	json_end_object(&j);
	json_end_array(&j);
	json_end_object(&j);
}
