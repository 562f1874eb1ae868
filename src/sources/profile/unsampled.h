/* The CPU time that no sample stands for. It gets rows of its own, and is never spread over
 * functions. */
#ifndef TIMEM_SOURCES_PROFILE_UNSAMPLED_H
#define TIMEM_SOURCES_PROFILE_UNSAMPLED_H

#include "abi/sampler.h"
#include "record/record.h"

/* Afterwards the profile adds up to the record's user and system time. */
void unsampled_add_rows(struct record *record, const struct sampler_totals *totals);

#endif
