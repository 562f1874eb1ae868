/* The records in files and directories, one at a time. */
#ifndef TIMEM_PROGRAMS_REPORT_INPUTS_H
#define TIMEM_PROGRAMS_REPORT_INPUTS_H

#include "record/record.h"

#include <sys/stat.h>

struct inputs_observer {
	void *context;
	/*
	 * `place` is "FILE:LINE", or the directory of a job's parts. To keep the record, copy it
	 * and call record_init on the original. Returning false ends the reading.
	 */
	bool (*record)(void *context, struct record *record, const char *place);
	/* Some input could not be read. The message starts with its place. */
	void (*skipped)(void *context, const char *text);
	/* True for a file that timem-report is writing, which is skipped in its directory. */
	bool (*is_output)(void *context, const struct stat *file);
};

/* "-" is standard input. The partial records of an MPI job in one directory are merged into one. */
void inputs_read(char *const *paths, size_t count, const struct inputs_observer *observer);

#endif
