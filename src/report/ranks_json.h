/* The members that timem-mpi adds to the record. */
#ifndef TIMEM_REPORT_RANKS_JSON_H
#define TIMEM_REPORT_RANKS_JSON_H

#include "base/json.h"
#include "metric/record.h"

void ranks_json(struct json *j, const struct record *record);

#endif
