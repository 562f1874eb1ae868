/* From JSON back to a record, with jansson. Unknown members are passed over. */
#ifndef TIMEM_RECORD_JSON_READ_H
#define TIMEM_RECORD_JSON_READ_H

#include "base/error.h"
#include "record/record.h"

#define NOT_A_RECORD "not a record of timem's"

/* `record` is as record_init leaves it, and is to be freed even after a failure. */
int read_record(struct record *record, const char *text, size_t len, struct error *err);

/*
 * Reads a saved record, or the original timem's JSON. Sets `is_part` if it holds only some ranks,
 * and must be merged first. `line` is where the text starts in its file.
 */
int read_saved(struct record *record, const char *text, size_t len, size_t line, bool *is_part,
	       struct error *err);

/* Reads some ranks' record and merges it into `job`, which a failure leaves as it was. */
int read_part(struct record *job, const char *text, size_t len, struct error *err);

#endif
