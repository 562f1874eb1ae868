/* The gauges of one job. Presets share events, and the PMU has few counters, so each opens once. */
#ifndef TIMEM_COUNTER_PANEL_H
#define TIMEM_COUNTER_PANEL_H

#include "counter/gauge.h"
#include "run/outsiders.h"

/* Starts zeroed, but for the kinds of core in its scope. */
struct panel {
	struct gauge_scope scope;
	struct dial {
		struct gauge gauge;
		size_t users;
		struct estimate estimate; /* after panel_read, if the gauge has no `cause` */
	} * dials;
	size_t count;
	bool missed_threads; /* some kept starting while the gauges were being attached */
};

/* Before opening. False if memory runs out. */
bool panel_add(struct panel *panel, const struct event_code *code);
/* The dial of a code that was added. */
struct dial *panel_find(const struct panel *panel, const struct event_code *code);

/* Opens each gauge for whatever this process's children go on to execute. */
void panel_open(struct panel *panel);
/* Opens each on every thread of a running process and of its descendants. */
void panel_attach(struct panel *panel, pid_t root, const struct outsiders *outsiders);
/* Undoes one panel_add, and frees the event's counter if that was the last. */
void panel_release(struct panel *panel, const struct event_code *code);

/* Reads and closes every gauge. Returns the CPU time that they followed, or -1 if none was read. */
int64_t panel_read(struct panel *panel);
void panel_free(struct panel *panel);

#endif
