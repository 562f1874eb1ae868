/* What makes JSON unfit to be read as a record. */
#include "config.h"

#include "record/json/read.h"
#include "record/json/values.h"

#define MOST_COUNTS 32000000

static bool is_given(const json_t *value)
{
	return value && !json_is_null(value);
}

static int check_members(const json_t *top, struct error *err)
{
	schema_for_each(&record_schema, field) {
		const json_t *member = json_object_get(top, field->name);
		bool is_object = field->type == FIELD_OBJECT || field->flags & IS_KEYED;
		if (field->most == 0 || !is_given(member))
			continue;
		if (json_typeof(member) != (is_object ? JSON_OBJECT : JSON_ARRAY))
			return error_set(err, 0, "\"%s\" is not %s", field->name,
					 is_object ? "an object" : "a list");
		if ((double)(json_array_size(member) + json_object_size(member)) > field->most)
			return error_set(err, 0, "\"%s\" has more than %.0f elements", field->name,
					 field->most);
	}
	size_t owners = json_array_size(json_object_get(top, "ranks")) +
			json_array_size(json_object_get(top, "regions")) +
			json_array_size(json_object_get(top, "threads"));
	if (owners > MOST_COUNTS / (json_object_size(json_object_get(top, "counters")) + 1))
		return error_set(err, 0, "its ranks, regions and threads have more than %d counts",
				 MOST_COUNTS);
	return 0;
}

/* These go into totals and past budgets, so none may drop out in silence. */
static int check_figures(const json_t *top, struct error *err)
{
	const json_t *metrics = json_object_get(top, "metrics"), *item;
	const json_t *exit = json_object_get(top, "exit");
	const char *name;

	schema_for_each(&metrics_schema, field) {
		item = json_object_get(metrics, field->name);
		if (is_given(item) && !measured(within_reason(value_number(item), most_of(field))))
			return error_set(err, 0, "\"%s\" is not a number from 0 to %g", field->name,
					 most_of(field));
	}
	json_object_foreach(json_object_get(top, "counters"), name, item)
		if (is_given(item) && !measured(member_count(item, "value")))
			return error_set(err, 0, "the counter \"%s\" has no likely value", name);
	if (is_given(json_object_get(exit, "status")) && member_int(exit, "status", -1) < 0)
		return error_set(err, 0, "\"status\" is not an exit status");
	if (is_given(json_object_get(top, "started")) && member_date(top, "started") < 0)
		return error_set(err, 0, "\"started\" is not a time such as 2024-01-31T12:00:00Z");
	return 0;
}

int check_record(const json_t *top, struct error *err)
{
	double format = value_number(json_object_get(top, "format"));
	bool has_metrics = json_is_object(json_object_get(top, "metrics"));
	const char *version = member_text(top, "timem");

	/* A newer format may have no member but these two in common with this one. */
	if (format > RECORD_FORMAT && (has_metrics || *version))
		return error_set(
			err, 0, "format %g is newer than this timem, which reads up to %d%s%.40s",
			format, RECORD_FORMAT, *version ? "; it comes from timem " : "", version);
	if (!measured(format) && has_metrics && *version)
		return error_set(err, 0, "\"format\" is not a number");
	if (format != RECORD_FORMAT || !has_metrics)
		return error_set(err, 0, NOT_A_RECORD);
	return check_members(top, err) < 0 ? -1 : check_figures(top, err);
}
