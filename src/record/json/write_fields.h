/* Writing a struct of the record as JSON, by its schema. */
#ifndef TIMEM_RECORD_JSON_WRITE_FIELDS_H
#define TIMEM_RECORD_JSON_WRITE_FIELDS_H

#include "record/json/write.h"

struct record_writer {
	struct json *json;
	const struct record *record;
	unsigned features; /* of that record */
	enum json_layout layout;
};

/* Writes the member of `item` that the row describes. */
typedef void field_writer(const struct record_writer *w, const struct field *field,
			  const void *item);
field_writer write_field;

/* The members of a struct that this record has, inside an object that is open. */
void write_fields(const struct record_writer *w, const struct schema *schema, const void *item);

/* One member of an object of counters. */
void write_count(struct json *j, const struct counter *counter, struct count count,
		 bool value_only);

field_writer write_profile;

#endif
