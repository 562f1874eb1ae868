/*
 * Where the records of a series wait for its end. They must stay out of timem's own memory, whose
 * peak is the floor of each later run's max_rss_bytes.
 */
#ifndef TIMEM_RUN_SHELF_H
#define TIMEM_RUN_SHELF_H

#include "base/buf.h"
#include "metric/record.h"

struct shelf {
	int fd;
	off_t size;
	struct buf rest; /* what the file did not take */
	size_t count;
};

void shelf_open(struct shelf *shelf);

/* False if memory ran out. */
bool shelf_put(struct shelf *shelf, const struct record *run);

/* Adds the records to the series, as far as memory allows, and closes the shelf. */
void shelf_empty(struct shelf *shelf, struct series *series);

#endif
