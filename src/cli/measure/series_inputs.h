/* The descriptors that each run of a series inherits, and may read to their end. */
#ifndef TIMEM_CLI_MEASURE_SERIES_INPUTS_H
#define TIMEM_CLI_MEASURE_SERIES_INPUTS_H

#include "record/record.h"

#include <sys/types.h>
#include <time.h>

/* Starts zeroed. The owner frees `list`. */
struct series_inputs {
	struct series_input {
		int fd;
		off_t start;             /* of a file; -1 for a pipe or a socket */
		struct timespec written; /* a file's time, if runs may write to it */
		off_t size;
		bool was_full; /* before the first run */
		bool is_drained, was_taken;
	} * list;
	size_t count;
};

/* Before the first run. */
void series_inputs_find(struct series_inputs *inputs);

/* Before each later run. */
void series_inputs_rewind(struct series_inputs *inputs);

/* After it. `has_read_less` than the first. */
void series_inputs_judge(struct series_inputs *inputs, bool has_read_less);

/* Warns of an input that later runs found empty. */
void series_inputs_warn(const struct series_inputs *inputs, struct record *record);

#endif
