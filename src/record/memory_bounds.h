/* How far a record's figures of memory can be trusted. */
#ifndef TIMEM_RECORD_MEMORY_BOUNDS_H
#define TIMEM_RECORD_MEMORY_BOUNDS_H

#include "record/metric.h"

struct record;

/*
 * How high the peak or the needed memory can have been. Unmeasured for any other metric, and if
 * no bound is known.
 */
double upper_bound_of_memory(const double *metrics, int metric);

/* True if the peak may be far off. A series has the warnings of all its runs. */
bool record_peak_is_doubtful(const struct record *record);

/* True if the needed memory may be far off, in any run of a series. */
bool record_needed_is_doubtful(const struct record *record);

#endif
