#include "config.h"

#include "cli/measure/live.h"

#include "base/units.h"
#include "cli/blocking.h"
#include "cli/program.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define TERMINAL_PERIOD_S 0.2
/* A log gets a line after one second, and then at twice the time, up to this far apart. */
#define FIRST_LOG_LINE_S 1.0
#define LONGEST_LOG_PERIOD_S 300.0

#define ERASE_LINE "\033[K"

void live_init(struct live *live)
{
	*live = (struct live){ .on_terminal = terminal_takes_escapes(STDERR_FILENO) };
}

void live_begin_run(struct live *live)
{
	live->due_s = live->on_terminal ? TERMINAL_PERIOD_S : FIRST_LOG_LINE_S;
}

/* A line is dropped if it would hold up the loop, or get a background job stopped. */
static bool show(const struct live *live, const char *text)
{
	struct pollfd writable = { .fd = STDERR_FILENO, .events = POLLOUT };
	pid_t foreground = live->on_terminal ? tcgetpgrp(STDERR_FILENO) : -1;
	struct blocking blocking;

	if (foreground > 0 && foreground != getpgrp())
		return false;
	if (poll(&writable, 1, 0) != 1 || writable.revents != POLLOUT)
		return false;
	blocking_begin(&blocking);
	bool is_shown = write(STDERR_FILENO, text, strlen(text)) > 0;
	blocking_end(&blocking);
	return is_shown;
}

void live_say(struct live *live, struct buf *line, bool in_place)
{
	struct winsize window;

	if (in_place) {
		bool has_width =
			ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
		buf_truncate(line, has_width ? window.ws_col - 1 : 79);
	}
	buf_puts(line, live->on_terminal ? ERASE_LINE : "");
	/* The cursor is left at the start, so the command's next line takes the place of ours. */
	buf_putc(line, in_place ? '\r' : '\n');
	if (show(live, buf_text(line)))
		live->shown = in_place;
}

void live_line(struct buf *out, const struct record *record, const struct row *row)
{
	const double *value = row->value;

	buf_printf(out, "timem: %s", units_seconds(value[COLUMN_TIME]).text);
	if (measured(value[COLUMN_CPU_PERCENT]))
		buf_printf(out, "  cpu %.0f%%", value[COLUMN_CPU_PERCENT]);
	if (measured(value[COLUMN_MEMORY]))
		buf_printf(out, "  memory %s (peak %s)", units_bytes(value[COLUMN_MEMORY]).text,
			   units_bytes(fold(FOLD_MAX, record->metrics[METRIC_PEAK_MEMORY],
					    value[COLUMN_MEMORY]))
				   .text);
	if (value[COLUMN_PROCESSES] > 1)
		buf_printf(out, "  %.0f processes", value[COLUMN_PROCESSES]);
	if (measured(value[COLUMN_GPU_POWER]))
		buf_printf(out, "  gpu %.0f W", value[COLUMN_GPU_POWER]);
	if (value[COLUMN_READ] > 0)
		buf_printf(out, "  read %s", units_bytes(value[COLUMN_READ]).text);
	if (value[COLUMN_WRITTEN] > 0)
		buf_printf(out, "  wrote %s", units_bytes(value[COLUMN_WRITTEN]).text);
}

void live_update(struct live *live, const struct record *record, const struct row *row)
{
	double now_s = row->value[COLUMN_TIME];
	struct buf line = { 0 };

	if (now_s < live->due_s)
		return;
	live_line(&line, record, row);
	live_say(live, &line, live->on_terminal);
	live->due_s =
		now_s + (live->on_terminal ? TERMINAL_PERIOD_S : MIN(now_s, LONGEST_LOG_PERIOD_S));
	buf_free(&line);
}

void live_clear(struct live *live)
{
	if (live->shown)
		show(live, ERASE_LINE);
	live->shown = false;
}
