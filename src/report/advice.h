/* What to ask Slurm for next time. */
#ifndef TIMEM_REPORT_ADVICE_H
#define TIMEM_REPORT_ADVICE_H

#include "base/buf.h"
#include "metric/record.h"

/* Adds one short sentence if the request was far from the use, and otherwise nothing. */
void advice_for_slurm(struct buf *text, const struct record *record);

#endif
