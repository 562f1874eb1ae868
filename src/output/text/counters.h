/* The counters' part of each report. */
#ifndef TIMEM_OUTPUT_TEXT_COUNTERS_H
#define TIMEM_OUTPUT_TEXT_COUNTERS_H

#include "base/json.h"
#include "base/units.h"
#include "output/text/lines.h"
#include "record/record.h"

void counters_text(struct lines *lines, const struct record *record);
/* The member "counters": of the job, or if `parts` is not NULL, of a thread or a region. */
void counters_json(struct json *j, const struct record *record, const struct count *parts);

/* The value of a measured counter, and its ratio and limits as details of a line. */
struct quantity counter_figure(const struct counter *counter);
void counter_details(struct lines *lines, const struct record *record,
		     const struct counter *counter);

/* True if it counts nanoseconds. */
bool counter_is_clock(const struct counter *counter);

#endif
