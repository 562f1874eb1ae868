/* A real run of a trivial command, to see what timem's sources make of this machine. */
#ifndef TIMEM_PROGRAMS_AVAIL_TRIAL_H
#define TIMEM_PROGRAMS_AVAIL_TRIAL_H

#include "programs/avail/listing.h"
#include "record/record.h"

/*
 * Fills in a fresh record, or lists the failure under `name` and returns false. It takes over the
 * process's signals and standard input for good.
 */
bool trial_run(unsigned needs, struct record *record, struct listing *listing, const char *name);

#endif
