/* --json: one record as a document, or with -a or among many, as a line. */
#include "config.h"

#include "output/output.h"
#include "record/json/write.h"

static void write_record(struct output *output, const struct record *record)
{
	record_json(&output->text, record, output->options->append ? JSON_LINE : JSON_DOCUMENT);
}

static void add_line(struct output *output, const struct record *record)
{
	record_json(&output->text, record, JSON_LINE);
}

const struct output_format json_output = {
	.needs = NEED_RECORD,
	.can_append = true,
	.is_whole_record = true,
	.write = write_record,
	.add = add_line,
};
