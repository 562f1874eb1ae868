/* Why a run took as long as it did, in sentences. They follow from the record alone. */
#ifndef TIMEM_RECORD_FINDINGS_H
#define TIMEM_RECORD_FINDINGS_H

#include "record/record.h"

/*
 * Sets `text` to the next finding, the most important first, and returns its code; NULL if there is
 * none. `*cursor` starts at 0.
 */
const char *next_finding(struct buf *text, const struct record *record, size_t *cursor);

/* The wait for a core that a CPU quota does not explain. */
double wait_beyond_quota(const struct record *record);

/* The part of that wait in which other programs had the cores. */
double cpu_time_denied(const struct record *record);

/* True if some rank's time outside MPI makes the others wait notably. */
bool ranks_are_imbalanced(const struct record *record);

#endif
