/* The GPUs' part of each report. */
#ifndef TIMEM_REPORT_GPUS_H
#define TIMEM_REPORT_GPUS_H

#include "base/json.h"
#include "metric/record.h"
#include "report/lines.h"

void gpus_text(struct lines *lines, const struct record *record);
/* The member "gpus". */
void gpus_json(struct json *j, const struct record *record);

#endif
