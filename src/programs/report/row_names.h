/* What tells the records of a table apart, beside their commands. */
#ifndef TIMEM_PROGRAMS_REPORT_ROW_NAMES_H
#define TIMEM_PROGRAMS_REPORT_ROW_NAMES_H

#include "programs/report/record_index.h"
#include "record/record.h"

/* Starts zeroed. A trait is "task 3" or "size=10"; a list of them has a newline around each. */
struct row_names {
	struct row_name {
		char *traits, *place;
		bool needs_place; /* another record has the same command and traits */
	} * list;                 /* indexed by index_entry.number */
	size_t count;
	char *common;  /* the traits that all records have */
	bool has_logs; /* some file has more than one record */
};

/* These two are false if memory runs out. */
bool row_names_add(struct row_names *names, const struct record *record, const char *place);
bool row_names_conclude(struct row_names *names, const struct record_index *index);

/* Adds " [task 3, size=10]", or nothing. */
void row_names_describe(struct buf *out, const struct row_names *names, size_t number);

void row_names_free(struct row_names *names);

#endif
