/*
 * Parsing with jansson, which needs ten times the size of the text. So the objects of a long list
 * at the top level are left as text, and are parsed one at a time by list_for_each.
 */
#ifndef TIMEM_RECORD_JSON_PARSE_H
#define TIMEM_RECORD_JSON_PARSE_H

#include "base/error.h"
#include "record/json/arena.h"

#include <jansson.h>

typedef int json_reader(void *context, const json_t *top, struct error *err);

/*
 * Parses `text`, which starts on `line` of its file, and gives it to `reader`. The values last
 * until that returns. Fails too if an element could not be parsed.
 */
int parse_and_read(const char *text, size_t len, size_t line, json_reader *reader, void *context,
		   struct error *err);

/* NULL after the last, or after an error. It frees all that was taken since `mark`. */
const json_t *list_element(const json_t *list, size_t index, struct arena_mark mark);

/* Like json_array_foreach, but each item lasts only for its turn. */
#define list_for_each(list, index, item)                            \
	for (struct arena_mark mark_ = ((index) = 0, arena_mark()); \
	     ((item) = list_element(list, index, mark_)); (index)++)

#endif
