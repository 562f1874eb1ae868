/* What to ask Slurm for next time. */
#ifndef TIMEM_OUTPUT_VIEW_ADVICE_H
#define TIMEM_OUTPUT_VIEW_ADVICE_H

#include "base/buf.h"
#include "record/record.h"

/* Adds one short sentence if the request was far from the use, and otherwise nothing. */
void advice_for_slurm(struct buf *text, const struct record *record);

#endif
