#include "config.h"

#include "output/view/attributes.h"

#include "base/units.h"

#include <strings.h>

#define AT(member, its_type) .offset = offsetof(struct record, member), .type = (its_type)

/* These are columns of CSV, so rows are only ever added. */
static const struct field attributes[] = {
	{ "scheduler", AT(job.scheduler, FIELD_CHOICE) },
	{ "job_id", AT(job.id, FIELD_TEXT) },
	{ "job_step", AT(job.step, FIELD_TEXT) },
	{ "job_name", AT(job.name, FIELD_TEXT) },
	{ "array_id", AT(job.array_id, FIELD_TEXT) },
	{ "array_index", AT(job.array_index, FIELD_NUMBER) },
	{ "directory", AT(context.directory, FIELD_TEXT) },
	{ "cpu_model", AT(context.cpu_model, FIELD_TEXT) },
	{ "load", AT(context.load, FIELD_NUMBER) },
	{ "omp_num_threads", AT(context.omp_num_threads, FIELD_TEXT) },
	{ "tags", AT(tags, FIELD_LIST) },
};

bool next_attribute(struct buf *name, const struct record *record, size_t *cursor)
{
	size_t number = (*cursor)++;

	buf_truncate(name, 0);
	if (number < COUNT_OF(attributes))
		buf_puts(name, attributes[number].name);
	else if ((number -= COUNT_OF(attributes)) < record->tags.count)
		buf_printf(name, TAG_PREFIX "%s", record->tags.list[number].key);
	return name->len > 0;
}

static void add_value(struct buf *out, const struct record *record, const struct field *field)
{
	const void *member = field_at(field, record);

	if (field->type == FIELD_CHOICE && record->job.scheduler)
		buf_puts(out, limit_source_names[record->job.scheduler]);
	if (field->type == FIELD_TEXT && *(char *const *)member)
		buf_puts(out, *(char *const *)member);
	if (field->type == FIELD_NUMBER && measured(*(const double *)member))
		buf_puts(out, units_plain(*(const double *)member, 2).text);
	for (size_t i = 0; field->type == FIELD_LIST && i < record->tags.count; i++)
		buf_printf(out, "%s%s=%s", i > 0 ? "," : "", record->tags.list[i].key,
			   record->tags.list[i].value);
}

bool attribute_value(struct buf *value, const struct record *record, const char *name)
{
	const char *key = after_prefix(name, TAG_PREFIX);

	buf_truncate(value, 0);
	if (key && tags_find(&record->tags, key))
		buf_puts(value, tags_find(&record->tags, key));
	for (size_t i = 0; !key && i < COUNT_OF(attributes); i++) {
		if (strcasecmp(name, attributes[i].name) == 0) {
			add_value(value, record, &attributes[i]);
			return true;
		}
	}
	return key != NULL;
}
