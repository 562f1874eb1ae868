/* The members that timem-mpi adds to the record. */
#ifndef TIMEM_RECORD_JSON_WRITE_RANKS_H
#define TIMEM_RECORD_JSON_WRITE_RANKS_H

#include "base/json.h"
#include "record/record.h"

void ranks_json(struct json *j, const struct record *record);

#endif
