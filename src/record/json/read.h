/* From JSON back to a record, with jansson. Unknown members are passed over. */
#ifndef TIMEM_RECORD_JSON_READ_H
#define TIMEM_RECORD_JSON_READ_H

#include "base/error.h"
#include "record/record.h"

#define NOT_A_RECORD "not a record of timem's"

/* `record` is as record_init leaves it, and is to be freed even after a failure. */
int read_record(struct record *record, const char *text, size_t len, struct error *err);

#endif
