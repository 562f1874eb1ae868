/* A record's budgets, as sentences and as JSON. */
#ifndef TIMEM_OUTPUT_VIEW_BUDGETS_H
#define TIMEM_OUTPUT_VIEW_BUDGETS_H

#include "base/json.h"
#include "output/text/lines.h"
#include "record/record.h"

/* "wall_s is 1.52 s, 520.0 ms (52%) over its budget of 1.00 s", and so on. Names are left raw. */
void budget_describe(struct buf *out, const struct budget *budget, const struct record *record);

void budgets_text(struct lines *lines, const struct record *record);
void budgets_json(struct json *j, const struct record *record);

#endif
