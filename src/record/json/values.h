/* Members of JSON objects. One that is missing, or of the wrong type, reads as nothing. */
#ifndef TIMEM_RECORD_JSON_VALUES_H
#define TIMEM_RECORD_JSON_VALUES_H

#include "base/buf.h"
#include "base/error.h"
#include "record/record.h"

#include <jansson.h>
#include <limits.h>
#include <stdio.h>

#define LONGEST_RUN_S 1e9
#define MOST_COUNT 1e27

/* Between arena_begin and arena_end. */
json_t *read_json(const char *text, size_t len, json_error_t *failure);

static inline double value_number(const json_t *value)
{
	return json_is_number(value) ? json_number_value(value) : UNMEASURED;
}

/* Reports turn figures into integers, so one that no run can have had reads as nothing too. */
static inline double within_reason(double value, double most)
{
	return value >= 0 && value <= most ? value : UNMEASURED;
}

double most_of_metric(enum metric metric);
double member_number(const json_t *object, const char *key);

/* A count that is the difference of two events can be below zero. */
static inline double member_count(const json_t *object, const char *key)
{
	double value = value_number(json_object_get(object, key));
	return value > -MOST_COUNT && value < MOST_COUNT ? value : UNMEASURED;
}

/* For sums, where nothing is 0. */
static inline double member_amount(const json_t *object, const char *key)
{
	return fold(FOLD_LAST, 0, member_number(object, key));
}

static inline int member_int(const json_t *object, const char *key, int otherwise)
{
	double value = member_number(object, key);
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

/* Grows an array of a record, and gives the new element, zeroed and not yet counted; or NULL. */
#define NEW_ELEMENT(array, count)                                                      \
	__extension__({                                                                \
		__typeof__(array) grown_ = array_grow(array, count, sizeof(*(array))); \
		grown_ ? &((array) = grown_)[count] : NULL;                            \
	})

/* The place of a name in a table; -1 if it is not there. */
static inline int place_of(const char *name, const char *const *names, int count)
{
	while (count-- > 0 && !(names[count] && same(names[count], name)))
		;
	return count;
}

/* One count for each of the record's counters, from a member "counters"; to be freed. */
struct count *read_counts(const struct record *record, const json_t *owner);

/* Makes the command of a list of words, from the `first` on. False if memory ran out. */
bool read_words(struct record *record, const json_t *list, size_t first,
		void (*add)(struct buf *out, const char *word));

/* Adds a row, unless it is out of order. False if memory ran out. */
bool keep_row(struct timeline *timeline, const struct row *row);

/* What --preload adds. False if memory ran out. */
bool read_preload(struct record *record, const json_t *top);

/* What --repeat and --budget add. False if memory ran out. */
bool read_series(struct record *record, const json_t *top);

/* A whole record, as read_record does it. */
int read_top(struct record *record, const json_t *top, struct error *err);

/* The same from the member "timemory" of the original timem's JSON. */
int read_original(struct record *record, const json_t *timemory, struct error *err);

#endif
