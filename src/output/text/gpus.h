/* The GPUs' part of each report. */
#ifndef TIMEM_OUTPUT_TEXT_GPUS_H
#define TIMEM_OUTPUT_TEXT_GPUS_H

#include "base/json.h"
#include "output/text/lines.h"
#include "record/record.h"

void gpus_text(struct lines *lines, const struct record *record);
/* The member "gpus". */
void gpus_json(struct json *j, const struct record *record);

#endif
