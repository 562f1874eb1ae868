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
	/* Something has been passed over. The text starts with its place. */
	void (*trouble)(void *context, const char *text);
	/* True of a file that is being written, and so is not read with its directory. */
	bool (*is_output)(void *context, const struct stat *file);
};

/* "-" is standard input. The parts of a job that lie in one directory come as one record. */
void inputs_read(char *const *paths, size_t count, const struct inputs_observer *observer);

#endif
