/* Some ranks' record, on its way into their job's. */
#ifndef TIMEM_RECORD_JSON_PART_H
#define TIMEM_RECORD_JSON_PART_H

#include "base/error.h"
#include "record/record.h"

/* Reads the record and merges it into `job`, which a failure leaves as it was. */
int read_part(struct record *job, const char *text, size_t len, struct error *err);

#endif
