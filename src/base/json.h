/*
 * A JSON writer. `key` is the member's name inside an object, and NULL inside an array or at the
 * top. Strings may hold any bytes: those that are not UTF-8 become the text \xNN.
 */
#ifndef TIMEM_BASE_JSON_H
#define TIMEM_BASE_JSON_H

#include "base/buf.h"

struct json {
	struct buf *out;
	int spread; /* down to this depth each element gets a line; 0: one line in all */
	bool terse; /* members that are null or false are left out */
	int depth;
	bool empty; /* the innermost open container has no element yet */
};

void json_begin_object(struct json *j, const char *key);
void json_end_object(struct json *j);
void json_begin_array(struct json *j, const char *key);
void json_end_array(struct json *j);

void json_nothing(struct json *j, const char *key);
void json_bool(struct json *j, const char *key, bool value);
void json_whole(struct json *j, const char *key, int64_t value);
/* Writes null for a NaN or an infinity. */
void json_number(struct json *j, const char *key, double value, int decimals);
/* Like json_number, but always with a decimal point, for readers that go by it. */
void json_pointed(struct json *j, const char *key, double value, int decimals);
/* For a value of any size, whose unit is not known. */
void json_double(struct json *j, const char *key, double value);
/* Writes null for NULL. */
void json_text(struct json *j, const char *key, const char *value);

#endif
