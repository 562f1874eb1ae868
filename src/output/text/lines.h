/* The layout of timem's own text report: a label, a headline figure, and details. */
#ifndef TIMEM_OUTPUT_TEXT_LINES_H
#define TIMEM_OUTPUT_TEXT_LINES_H

#include "output/view/table.h"

/* Each starts a line of cells. No other control character is ever written. */
enum cells_mark {
	CELLS_LABELLED = 1, /* a label, a figure and details */
	CELLS_HEADINGS,
	CELLS_ROW,
};
#define CELL_END "\t"

struct lines {
	struct buf *out;
	bool colour;
	bool folds;     /* minor rows are left out, as on a terminal */
	bool in_cells;  /* for markdown_from_cells: the marks below take the place of padding */
	size_t padding; /* spaces owed before the first detail */
	bool has_detail;
};

enum emphasis {
	EMPHASIS_NONE,
	EMPHASIS_FAINT,
	EMPHASIS_STRONG,
	EMPHASIS_ALARM
};

void lines_styled(struct lines *lines, enum emphasis emphasis, const char *text);

/* Starts a line. `figure` may be NULL, and then the details take its place. */
void line_begin(struct lines *lines, const char *label, const char *figure);
/* Adds a detail, after `separator` unless it is the first. Control characters are made visible. */
void line_detail(struct lines *lines, const char *separator, const char *format, ...)
	PRINTF_LIKE(3, 4);
void line_end(struct lines *lines);

/* Prints and frees the table. */
void table_finish(struct table *table, struct lines *lines, const char *heading_of_names);

/* After a table from which rows were folded away. */
void lines_say_folded(struct lines *lines, size_t count);

/* Like table_finish, for a table that shows only some of `count` things. */
void table_finish_some(struct table *table, struct lines *lines, const char *heading, size_t count);

#endif
