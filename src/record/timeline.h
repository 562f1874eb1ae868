/* The job over time, in a bounded number of rows however long it runs. */
#ifndef TIMEM_RECORD_TIMELINE_H
#define TIMEM_RECORD_TIMELINE_H

#include "record/field.h"

/* Unless -b says otherwise. */
#define TIMELINE_ROWS 500

enum column {
#define COLUMN(id, ...) COLUMN_##id,
#include "record/columns.def"
#undef COLUMN
	COLUMN_COUNT
};

#define CSV_COLUMNS COLUMN_CPU_WAIT

extern const struct field column_info[COLUMN_COUNT];

struct row {
	double value[COLUMN_COUNT];
};

struct timeline {
	struct row *rows;
	size_t count;
	size_t limit;
	double slot_s; /* rows whose times fall into one slot of this width have been merged */
};

/* Makes every column unmeasured. */
void row_clear(struct row *row);
/* Sets the columns that are totals from the metrics of the same names. */
void row_set_totals(struct row *row, const double *metrics);
void row_merge(struct row *into, const struct row *later);

/* Adds a row. At the limit it merges neighbours first, which keeps each level's peaks. */
void timeline_add(struct timeline *timeline, const struct row *row);

#endif
