/*
 * When to scan the tree for its memory, and when to recount shared pages.
 *
 * A check reads the machine's counts, at the same cost for any tree. The tree is scanned only if
 * they have moved, and at once only if the move may be a new peak. Checks are closer together than
 * the briefest level that timem promises to find.
 */
#ifndef TIMEM_SOURCES_PROCESS_MEMORY_WATCH_H
#define TIMEM_SOURCES_PROCESS_MEMORY_WATCH_H

#include "job/cpu_budget.h"
#include "sources/process/tree_monitor.h"

struct memory_watch {
	struct tree_monitor *monitor;
	struct cpu_budget budget;
	struct paced_work {
		int64_t cost, ended; /* of the last */
	} scan, recount;
	uint64_t lasting_doubt; /* what the last recount could not settle */
	int64_t scanned;        /* when the last scan ended */
	int64_t due;            /* for the next check */
	int64_t spent;          /* CPU time, until the owner clears it */
};

void memory_watch_init(struct memory_watch *watch, struct tree_monitor *monitor);

/* Scans and recounts as far as that is called for, and sets `due`. */
void memory_watch_check(struct memory_watch *watch);

/* The same, but always with a scan, which the caller has budgeted for. */
void memory_watch_scan(struct memory_watch *watch, enum scan_depth depth);

#endif
