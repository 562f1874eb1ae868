/* --live: one status line on a terminal, or a line now and then in a log. */
#ifndef TIMEM_CLI_MEASURE_LIVE_H
#define TIMEM_CLI_MEASURE_LIVE_H

#include "base/buf.h"
#include "record/record.h"

struct live {
	bool on_terminal;
	bool shown; /* the terminal has a line to be wiped */
	double due_s;
};

void live_init(struct live *live);
/* Before the first row of each run, whose time starts at 0. */
void live_begin_run(struct live *live);
/* Shows a line, which it changes. On a terminal the next may take its place. */
void live_say(struct live *live, struct buf *line, bool in_place);
/* The status line: plain ASCII, without a newline. */
void live_line(struct buf *out, const struct record *record, const struct row *row);
void live_update(struct live *live, const struct record *record, const struct row *row);
void live_clear(struct live *live);

#endif
