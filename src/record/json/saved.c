/* Records that have been kept, or that ranks leave for each other. */
#include "config.h"

#include "record/json/read.h"

#include "record/json/values.h"
#include "record/merge/merge.h"

static bool has_wall_time(const struct record *record, bool is_part)
{
	is_part &= record->ranks.count > 0;
	for (size_t i = 0; is_part && i < record->ranks.count; i++)
		if (!measured(record->ranks.list[i].metrics[METRIC_WALL]))
			return false;
	return is_part || measured(record->metrics[METRIC_WALL]);
}

struct saved {
	struct record *record;
	bool *is_part;
};

static int read_any(void *context, const json_t *top, struct error *err)
{
	struct record *record = ((struct saved *)context)->record;
	bool *is_part = ((struct saved *)context)->is_part;
	const json_t *timemory = json_object_get(top, "timemory");
	bool is_original = timemory && !json_object_get(top, "format");

	if ((is_original ? read_original(record, timemory, err) : read_top(record, top, err)) < 0)
		return -1;
	*is_part = !is_original && record->ranks.count > 0 && !json_object_get(top, "nodes") &&
		   !json_object_get(top, "missing_ranks");
	bool is_timed = has_wall_time(record, *is_part);
	for (size_t i = 0; i < record->series.count; i++)
		is_timed &= has_wall_time(&record->series.runs[i], *is_part);
	if (!is_timed)
		return error_set(err, 0, "the record has no wall time");
	if (!*is_part && record->ranks.count > 0) {
		merge_reopen(record);
		record_round(record);
	}
	return 0;
}

int read_saved(struct record *record, const char *text, size_t len, size_t line, bool *is_part,
	       struct error *err)
{
	return parse_and_read(text, len, line, read_any, &(struct saved){ record, is_part }, err);
}

int read_part(struct record *job, const char *text, size_t len, struct error *err)
{
	struct record part;

	record_init(&part);
	int result = read_record(&part, text, len, err);
	if (result == 0 && part.ranks.count == 0)
		result = error_set(err, 0, "it has no ranks");
	if (result == 0)
		merge_records(job, &part);
	record_free(&part);
	return result;
}
