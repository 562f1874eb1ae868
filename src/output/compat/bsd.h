/* The reports of BSD time, in the layout of macOS. */
#ifndef TIMEM_OUTPUT_COMPAT_BSD_H
#define TIMEM_OUTPUT_COMPAT_BSD_H

#include "base/buf.h"
#include "record/record.h"

/* The line of real, user and system time; `readable` is -h. */
void bsd_times(struct buf *out, const struct record *record, bool readable);

/* The lines that -l adds. */
void bsd_usage(struct buf *out, const struct record *record);

#endif
