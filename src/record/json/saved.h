/* A record that someone has kept: timem's, a part of a job, or the original timem's JSON. */
#ifndef TIMEM_RECORD_JSON_SAVED_H
#define TIMEM_RECORD_JSON_SAVED_H

#include "base/error.h"
#include "record/record.h"

/*
 * As read_record, but the result is fit for any report, unless it `is_part` of a job and has yet
 * to be merged. `line` is where the text starts in its file.
 */
int read_saved(struct record *record, const char *text, size_t len, size_t line, bool *is_part,
	       struct error *err);

#endif
