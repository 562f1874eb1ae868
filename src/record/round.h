/* A record at the precision of its JSON. */
#ifndef TIMEM_RECORD_ROUND_H
#define TIMEM_RECORD_ROUND_H

#include "record/record.h"

/*
 * Makes each figure what it will be when it is read back. Otherwise a report from the saved record
 * would round twice, and now and then differ from the live one in a last digit.
 */
void record_round(struct record *record);

double round_as_saved(double value, int decimals);

#endif
