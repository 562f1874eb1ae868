/* What makes JSON unfit to be read as a record. Lesser faults only read as nothing. */
#ifndef TIMEM_RECORD_JSON_CHECK_H
#define TIMEM_RECORD_JSON_CHECK_H

#include "base/error.h"

#include <jansson.h>

int check_record(const json_t *top, struct error *err);

#endif
