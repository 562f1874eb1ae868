/*
 * Work in a child process. PAPI and hwloc can print, abort and hang, and a trial run changes its
 * process for good, so none of them runs in the process that writes the answer.
 */
#ifndef TIMEM_PROGRAMS_AVAIL_ISOLATE_H
#define TIMEM_PROGRAMS_AVAIL_ISOLATE_H

#include "base/buf.h"
#include "base/error.h"

typedef void isolated_work(void *context, struct buf *text);

/* Fills an empty `text` with what the work wrote, or says how the child ended ("was killed by"). */
int isolate(isolated_work *work, void *context, int64_t timeout, struct buf *text,
	    struct error *err);

#endif
