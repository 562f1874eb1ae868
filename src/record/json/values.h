/* Members of JSON objects. One that is missing, or of the wrong type, reads as nothing. */
#ifndef TIMEM_RECORD_JSON_VALUES_H
#define TIMEM_RECORD_JSON_VALUES_H

#include "base/buf.h"
#include "base/error.h"
#include "record/json/parse.h"
#include "record/record.h"

#include <limits.h>
#include <stdio.h>

#define MOST_COUNT 1e27

static inline double value_number(const json_t *value)
{
	return json_is_number(value) ? json_number_value(value) : UNMEASURED;
}

/* Reports turn figures into integers, so one that no run can have had reads as nothing too. */
static inline double within_reason(double value, double most)
{
	return value >= 0 && value <= most ? value : UNMEASURED;
}

/* The highest value of a field that is believed. */
double most_of(const struct field *field);

/* A count that is the difference of two events can be below zero. */
static inline double member_count(const json_t *object, const char *key)
{
	double value = value_number(json_object_get(object, key));
	return value > -MOST_COUNT && value < MOST_COUNT ? value : UNMEASURED;
}

static inline int member_int(const json_t *object, const char *key, int otherwise)
{
	double value = value_number(json_object_get(object, key));
	return value >= 0 && value < INT_MAX ? (int)value : otherwise;
}

static inline bool member_flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

static inline const char *member_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));
	return text ? text : "";
}

/* RFC 3339, as nanoseconds since 1970; -1 if it is anything else. */
int64_t member_date(const json_t *object, const char *key);

/* With the bytes that are not UTF-8 back in place of their \xNN. It lasts as long as the JSON. */
const char *text_bytes(const char *text);

/* The member of a name that may have such bytes. */
const json_t *member_named(const json_t *object, const char *name);

#define COPY_MEMBER(to, object, key) \
	snprintf(to, sizeof(to), "%s", text_bytes(member_text(object, key)))

/* The place of a name in a table; -1 if it is not there. */
static inline int place_of(const char *name, const char *const *names, int count)
{
	while (count-- > 0 && !(names[count] && same(names[count], name)))
		;
	return count;
}

/* Reads the member that the row describes from `object` into `item`. False if memory ran out. */
bool read_field(const struct record *record, const struct field *field, void *item,
		const json_t *object);

/* The same for all the members of a struct. */
bool read_fields(const struct record *record, const struct schema *schema, void *item,
		 const json_t *object);

struct count read_count(const json_t *count);

/* False if memory ran out, or `err` is set. */
bool read_profile(struct record *record, const struct field *field, const json_t *top,
		  struct error *err);

/* Fails if the JSON, but for its runs, is unfit to be a record. Lesser faults read as nothing. */
int check_record(const json_t *top, struct error *err);

/* Makes the command of a list of words, from the `first` on. False if memory ran out. */
bool read_words(struct record *record, const json_t *list, size_t first,
		void (*add)(struct buf *out, const char *word));

/* Adds a row, unless it is out of order. False if memory ran out. */
bool keep_row(struct timeline *timeline, const struct row *row);

/* A whole record, as read_record does it. */
int read_top(struct record *record, const json_t *top, struct error *err);

/* The same from the member "timemory" of the original timem's JSON. */
int read_original(struct record *record, const json_t *timemory, struct error *err);

#endif
