/* Records as a trace in Chrome's JSON format, which Perfetto opens. */
#ifndef TIMEM_REPORT_TRACE_H
#define TIMEM_REPORT_TRACE_H

#include "base/buf.h"
#include "metric/record.h"

void trace_of_record(struct buf *out, const struct record *record);

#endif
