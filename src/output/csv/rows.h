/* --rows: CSV with a row for each element of one of a record's lists. */
#ifndef TIMEM_OUTPUT_CSV_ROWS_H
#define TIMEM_OUTPUT_CSV_ROWS_H

#include "output/output.h"

#define ROWS_KINDS "ranks, nodes, processes, regions, functions, kernels or copies"

/* The list of this name, for output_options.rows; or NULL. */
const struct field *rows_find(const char *name);

/* How many rows a record gives. */
size_t rows_count(const struct field *list, const struct record *record);

extern const struct output_format rows_output;

#endif
