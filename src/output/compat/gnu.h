/* GNU time's reports, and its format language with timem's %{name} added. */
#ifndef TIMEM_OUTPUT_COMPAT_GNU_H
#define TIMEM_OUTPUT_COMPAT_GNU_H

#include "base/buf.h"
#include "record/record.h"

extern const char gnu_default_format[], gnu_portable_format[], gnu_verbose_format[];

/* The line that precedes the report of a command that failed. */
void gnu_status_line(struct buf *out, const struct record *record);

/* Expands the format, and ends it with a newline. */
void gnu_report(struct buf *out, const char *format, const struct record *record);

/* What the format needs measured (enum need). Calls `event` for each %{name} that is no metric. */
unsigned gnu_format_needs(const char *format, void (*event)(void *context, const char *name),
			  void *context);

#endif
