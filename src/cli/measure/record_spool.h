/*
 * Where the records of a series wait for its end. They must stay out of timem's own memory, whose
 * peak is the floor of each later run's max_rss_bytes.
 */
#ifndef TIMEM_CLI_MEASURE_RECORD_SPOOL_H
#define TIMEM_CLI_MEASURE_RECORD_SPOOL_H

#include "base/buf.h"
#include "record/record.h"

struct record_spool {
	int fd;
	off_t size;
	struct buf rest; /* what the file did not take */
	size_t count;
};

void record_spool_open(struct record_spool *spool);

/* The run is for the series `owner`, which must stay where it is. False if memory ran out. */
bool record_spool_add(struct record_spool *spool, const struct record *run, struct series *owner);

/* Adds the records to their series, as far as memory allows, and closes the spool. */
void record_spool_drain(struct record_spool *spool);

#endif
